// Sekisho's plugin for OpenCode. `sekisho install opencode` writes this file, and replaces any change to it.
//
// It starts Sekisho's hook for each tool call. OpenCode stops a call only when a plugin throws, and sets no time limit,
// so anything but a clear answer in time is thrown.
import { spawn } from "node:child_process"

const COMMAND = []
const TIMEOUT_SECONDS = 30
const DENIED_BY_OPENCODE = "The user has specified a rule"

function runHook(payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload)
    const child = spawn(COMMAND[0], COMMAND.slice(1), { cwd: payload.cwd, windowsHide: true })
    const timer = setTimeout(() => {
      child.kill("SIGKILL")
      reject(new Error(`no answer within ${TIMEOUT_SECONDS} s`))
    }, TIMEOUT_SECONDS * 1000)
    let output = ""
    let complaint = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (complaint += text))
    child.on("error", (error) => {
      clearTimeout(timer)
      reject(error)
    })
    child.on("close", (status, signal) => {
      clearTimeout(timer)
      if (status === 0) resolve(output)
      else reject(new Error(complaint.trim() || `it ended with ${signal ?? status}`))
    })
    child.stdin.on("error", () => {}) // A hook that ends before it has read everything is handled above.
    child.stdin.end(input)
  })
}

// The reason to stop the call, or undefined to leave it to OpenCode.
async function objectionTo(payload) {
  try {
    const reply = JSON.parse(await runHook(payload))
    return reply.decision === undefined ? undefined : String(reply.reason)
  } catch (error) {
    if (error.message.startsWith("Sekisho")) return error.message
    return `Sekisho did not answer, so the call is blocked: ${error.message}. Run \`sekisho doctor\`.`
  }
}

export const Sekisho = async ({ client, directory }) => {
  const conversations = new Map() // For each session, the one that the user started.
  const calls = new Map() // The calls that were left to OpenCode and have not ended.
  const prompts = new Map() // For each open prompt, the key of its call.
  const isAttended = !process.argv.includes("run") // `opencode run` answers its own prompts.
  let reports = Promise.resolve()

  // A subagent's calls belong to its parent's conversation. It is undefined if OpenCode does not say which that is.
  async function conversationOf(id) {
    if (!conversations.has(id)) {
      const session = (await client.session.get({ path: { id } }).catch(() => undefined))?.data
      if (!session) return undefined
      conversations.set(id, session.parentID ? await conversationOf(session.parentID) : id)
    }
    return conversations.get(id)
  }

  // Reports go one at a time and in order. They decide nothing, so a failure is dropped.
  function report(event, fields) {
    reports = reports.then(() => runHook({ ...fields, hook_event_name: event, cwd: directory })).catch(() => {})
    return reports
  }

  function reportEnd(key, failure) {
    if (calls.has(key)) report("PostToolUse", { ...calls.get(key), failure_type: failure })
    calls.delete(key)
  }

  const keyOf = (session, call) => `${session} ${call}`

  const listeners = {
    "permission.asked"({ id, sessionID, tool }) {
      const key = keyOf(sessionID, tool?.callID)
      prompts.set(id, key)
      if (isAttended && calls.has(key)) report("PermissionRequest", calls.get(key))
    },
    "permission.replied"({ requestID, reply }) {
      if (reply === "reject") reportEnd(prompts.get(requestID), "refused")
      prompts.delete(requestID)
    },
    "message.part.updated"({ part }) {
      if (part.type !== "tool" || part.state.status !== "error") return
      const isDenied = String(part.state.error).startsWith(DENIED_BY_OPENCODE)
      reportEnd(keyOf(part.sessionID, part.callID), isDenied ? "permission_denied" : "error")
    },
    "session.idle"({ sessionID }) {
      if (conversations.get(sessionID) === sessionID) report("Stop", { session_id: sessionID })
    },
  }

  return {
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const session_id = (await conversationOf(sessionID)) ?? sessionID
      const call = { session_id, tool_name: tool, tool_input: args ?? {}, tool_use_id: callID }
      const objection = await objectionTo({ ...call, hook_event_name: "PreToolUse", cwd: directory })
      if (objection !== undefined) throw new Error(objection)
      calls.set(keyOf(sessionID, callID), call)
    },
    async "tool.execute.after"({ sessionID, callID }) {
      reportEnd(keyOf(sessionID, callID))
    },
    async "chat.message"({ sessionID }, { parts }) {
      // What a subagent is told, and what OpenCode adds to a message, are not the user's words.
      if ((await conversationOf(sessionID)) !== sessionID) return
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      await report("UserPromptSubmit", { session_id: sessionID, prompt: typed.map((part) => part.text).join("\n") })
    },
    async event({ event }) {
      listeners[event.type]?.(event.properties)
    },
    dispose: () => reports,
  }
}
