"""What a PowerShell line does."""

from sekisho.analysis.powershell.names import canonical
from sekisho.analysis.powershell.reader import add_started_shell, analyse_powershell

__all__ = ["add_started_shell", "analyse_powershell", "canonical"]
