# Parses each text of a JSON list, runs none of them, and describes what PowerShell's own parser found.
using namespace System.Management.Automation.Language
param($Source, $Target)

$results = foreach ($text in [System.Text.Json.JsonSerializer]::Deserialize([IO.File]::ReadAllText($Source), [string[]])) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    if ($errors) { , @('invalid'); continue }
    $facts = foreach ($node in $tree.FindAll([Func[Ast, bool]] { $true }, $true)) {
        $at = $node.Extent.StartOffset
        if ($node -is [CommandAst]) {
            "command $at $($node.InvocationOperator) $($node.Parent.PipelineElements.IndexOf($node))"
            $verbatim = $false
            foreach ($item in $node.CommandElements) {
                $head = "argument $at $($item.Extent.StartOffset)"
                if ($verbatim) { "verbatim $at $($item.Value.Trim(" `t".ToCharArray()))"; break }
                elseif ($item.Extent.Text -ceq '--%') { $verbatim = $true }
                elseif ($item -is [CommandParameterAst]) { "$head parameter $($item.ParameterName) $($null -ne $item.Argument)" }
                elseif ($item -is [StringConstantExpressionAst]) { "$head text $($item.Value)" }
                elseif ($item -is [ConstantExpressionAst]) { "$head text $($item.Extent.Text)" }
                else { "$head value $($item.Extent.EndOffset)" }
            }
        }
        elseif ($node -is [VariableExpressionAst]) { "variable $($node.VariablePath.UserPath)" }
        elseif ($node -is [FileRedirectionAst]) { "redirect $at $($node.Location.Extent.Text)" }
        elseif ($node -is [AssignmentStatementAst]) { "assign $at" }
        elseif ($node -is [InvokeMemberExpressionAst]) { "call $($node.Member.Extent.Text)" }
        elseif ($node -is [MemberExpressionAst]) { "member $($node.Member.Extent.Text)" }
        elseif ($node -is [FunctionDefinitionAst]) { "function $($node.Name)" }
        elseif ($node -is [ScriptBlockExpressionAst]) { "script $at" }
        elseif ($node -is [ChainableAst] -and $node.Background) { 'background' }
    }
    , @($facts)
}
[IO.File]::WriteAllText($Target, (ConvertTo-Json -InputObject @($results) -Compress))
