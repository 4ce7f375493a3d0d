"""The keys of a settings file, by the scopes that they are read from."""

from sekisho.policy.policy import OWNED
from sekisho.policy.settings import SCOPES

_ANYWHERE = """$schema advisorModel agent agentPushNotifEnabled allowedHttpHookUrls allowedMcpServers
    alwaysThinkingEnabled apiKeyHelper attribution autoCompactEnabled autoCompactWindow autoMemoryDirectory
    autoMemoryEnabled autoScrollEnabled autoUpdatesChannel availableModels awaySummaryEnabled awsAuthRefresh
    awsCredentialExport axScreenReader claudeMdExcludes cleanupPeriodDays companyAnnouncements crossSessionInbound
    defaultShell deniedMcpServers disableAgentView disableAllHooks disableArtifact disableAutoMode disableBundledSkills
    disableClaudeAiConnectors disableDeepLinkRegistration disabledMcpjsonServers disableRemoteControl
    disableSkillShellExecution disableWorkflows editorMode effortLevel emojiCompletionEnabled
    enableAllProjectMcpServers enableArtifact enabledMcpjsonServers enabledPlugins enableWorkflows
    enforceAvailableModels env extraKnownMarketplaces fallbackModel fastMode fastModePerSessionOptIn feedbackSurveyRate
    fileCheckpointingEnabled fileSuggestion forceLoginMethod forceLoginOrgUUID gcpAuthRefresh hooks
    httpHookAllowedEnvVars includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines
    keybindingFlavor language minimumVersion model modelOverrides modelSettings otelHeadersHelper outputStyle
    permissions plansDirectory preferredNotifChannel prefersReducedMotion promptCacheTtl promptSuggestionEnabled
    prUrlTemplate remote remoteControlAtStartup respectGitignore respondToBashCommands sandbox sekisho
    showClearContextOnPlanAccept showThinkingSummaries showTurnDuration skillListingBudgetFraction
    skillListingMaxDescChars skillOverrides skipWebFetchPreflight spinnerTipsEnabled spinnerTipsOverride spinnerVerbs
    statusLine subagentPromptCacheTtl subagentStatusLine switchModelsOnFlag syntaxHighlightingDisabled teammateMode
    terminalProgressBarEnabled terminalTitleFromRename theme timeFormat timeZone tui ultracode verbose viewMode voice
    voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled workflowSizeGuideline worktree

    permissions.allow permissions.ask permissions.deny permissions.additionalDirectories permissions.defaultMode
    permissions.disableBypassPermissionsMode permissions.disableAutoMode
    permissions.blockReadsOutsideWorkingDirectories permissions.blockWritesOutsideWorkingDirectories

    autoMode.environment autoMode.allow autoMode.soft_deny autoMode.hard_deny autoMode.classifyAllShell

    sandbox.enabled sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed sandbox.credentials
    sandbox.enableWeakerNestedSandbox sandbox.enableWeakerNetworkIsolation sandbox.excludedCommands
    sandbox.failIfUnavailable sandbox.ignoreViolations sandbox.filesystem sandbox.network
    sandbox.credentials.envVars sandbox.credentials.files
    sandbox.filesystem.allowRead sandbox.filesystem.allowWrite sandbox.filesystem.denyRead sandbox.filesystem.denyWrite
    sandbox.network.allowAllUnixSockets sandbox.network.allowedDomains sandbox.network.allowLocalBinding
    sandbox.network.allowMachLookup sandbox.network.allowUnixSockets sandbox.network.deniedDomains
    sandbox.network.httpProxyPort sandbox.network.socksProxyPort

    sekisho.hints sekisho.lint sekisho.lint.ignore"""
_NOT_IN_PROJECT = "skipDangerousModePermissionPrompt syncClaudeAiSkills useAutoModeDuringPlan"
_OWNED = """askUserQuestionTimeout autoContinueAtUsageLimit autoMode desktopSessionCleanupPeriodDays dialogExpiry
    feedbackDrafts footerLinksRegexes modelPicker pluginConfigs processWrapper skipAutoPermissionPrompt spellcheck
    sshConfigs vimInsertModeRemaps sandbox.allowAppleEvents sandbox.ripgrep sandbox.credentials.allowPlaintextInject
    sandbox.credentials.awsPairs sandbox.credentials.sigv4 sandbox.filesystem.disabled sandbox.network.strictAllowlist
    sandbox.network.tlsTerminate sekisho.level sekisho.reviewer
    sekisho.undo sekisho.undo.enabled sekisho.undo.maxSaveMB sekisho.undo.maxStoreMB sekisho.undo.maxAgeDays
    sekisho.sandbox sekisho.sandbox.allowEnv sekisho.programs"""
_MANAGED = """allowAllClaudeAiMcps allowedChannelPlugins allowManagedHooksOnly allowManagedMcpServersOnly
    allowManagedPermissionRulesOnly blockedMarketplaces browserExternalPageTools channelsEnabled claudeMd
    disableBrowserExternalNavigation disableCommandPluginSources disableDesktopLocalSessions
    disableMobileSimulatorTools disableSideloadFlags forceLoginGatewayUrl forceRemoteSettingsRefresh
    managedSourcesBehavior modelPricing parentSettingsBehavior pluginSuggestionMarketplaces pluginTrustMessage
    policyHelper requiredMaximumVersion requiredMinimumVersion sshHostAllowlist strictKnownMarketplaces
    strictPluginOnlyCustomization wslInheritsWindowsSettings sandbox.bwrapPath sandbox.socatPath
    sandbox.filesystem.allowManagedReadPathsOnly sandbox.network.allowManagedDomainsOnly"""

READ_FROM: dict[tuple[str, ...], tuple[str, ...]] = {
    tuple(name.split(".")): scopes
    for names, scopes in (
        (_ANYWHERE, SCOPES),
        (_NOT_IN_PROJECT, (*OWNED, "local")),
        (_OWNED, OWNED),
        (_MANAGED, ("managed",)),
    )
    for name in names.split()
}

# Names from flags, older versions and other agents, and where their content belongs.
MEANT = {
    "allowedTools": "permissions.allow",
    "disallowedTools": "permissions.deny",
    "deniedTools": "permissions.deny",
    "blockedTools": "permissions.deny",
    "ignorePatterns": "permissions.deny",
    "allowed": "permissions.allow",
    "denied": "permissions.deny",
    "block": "permissions.deny",
    "permissionMode": "permissions.defaultMode",
    "mode": "permissions.defaultMode",
}
