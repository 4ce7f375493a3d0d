from sekisho.advice.opinion import Opinion
from sekisho.policy.rules import Rule

STEMS = """make lint, make deploy, rm -r build, rm -r ../other, git push origin, git push mirror, git fetch origin,
    git fetch up, aws s3, aws ec2, aws ec2 describe-instances, npm run test, npm run x, kubectl get, kubectl get pods,
    docker build, gh pr, gh pr view, terraform plan, curl a.example, curl localhost"""


def test_the_opinion_of_a_rule_does_not_depend_on_the_rules_before_it(project):
    gate = project.open()
    rules = [Rule(f"Bash({stem.strip()} *)", "allow") for stem in STEMS.split(",")]
    alone = {rule.text: Opinion(gate.start, gate.world).of(rule) for rule in rules}
    assert any(alone.values()) and not all(alone.values())
    for ordered in (rules, rules[::-1]):
        shared = Opinion(gate.start, gate.world)
        assert {rule.text: shared.of(rule) for rule in ordered} == alone
