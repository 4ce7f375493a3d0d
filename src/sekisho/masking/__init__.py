"""Find secrets and replace them with `***`.

    mask_command("mysql -e 'select 1;' -phunter2")     # mysql -e 'select 1;' -p***
    mask_command("TOKEN=$(rm -rf x)")                  # unchanged: a reference or a command is no secret
    mask("password: hunter2")                          # for prose, rules, code and the content of files
    mask_input({"args": ["--password", "hunter2"]})    # for a tool's input, or any other JSON
    Secrets(call.input).hide(reason.subject)           # for text that was taken from a call, out of its context
    holds_secret("Bash(mysql -phunter2 *)")            # True
    names_secret("apiKey")                             # True: the value of such a field is a secret

Mask before cutting a text short or escaping it, since half a secret may not be recognised. Never mask what a person
is asked to approve.
"""

from sekisho.masking.bounds import head
from sekisho.masking.inputs import Secrets, mask_input
from sekisho.masking.spans import MASK
from sekisho.masking.texts import holds_secret, mask, mask_command
from sekisho.programs.secret_names import names_secret

__all__ = ["MASK", "Secrets", "head", "holds_secret", "mask", "mask_command", "mask_input", "names_secret"]
