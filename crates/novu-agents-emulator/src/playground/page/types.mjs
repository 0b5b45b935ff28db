// The shapes that `views/` sends. Only editors and type checkers read this file.

/**
 * @typedef {"unknown" | "ready" | "down" | "unresponsive" | "refusing" | "otherKey" | "noAgents"} Health
 * @typedef {(id: string, value: string | null) => unknown} Click
 *
 * @typedef {object} Status
 * @property {{health: Health, advice: string, restartedAt: string | null}} bridge
 * @property {string[]} agents
 * @property {Record<string, boolean | string>} switches
 * @property {{queued: {type: string, status?: number, retryAfter?: number}[], rate: number, stalled: number}} faults
 *
 * @typedef {object} ConversationRow
 * @property {string} key
 * @property {string} agentId
 * @property {string} platform
 * @property {string} status
 * @property {string | null} preview
 * @property {number} messageCount
 * @property {string} lastActivityAt
 *
 * @typedef {object} Conversation
 * @property {string} id
 * @property {string} agentId
 * @property {string} platform
 * @property {string} status
 * @property {string | null} typing
 * @property {{name: string, input: string | null}[] | null} plan The steps of one that is running.
 * @property {{id: string, name: string}[]} approvals Those that have no buttons in the chat.
 * @property {string | null} questionId The `ask` that the next message answers.
 * @property {string} placeholder
 * @property {boolean} isRunning
 * @property {string[]} limits
 * @property {boolean} isServed
 *
 * @typedef {object} MarkdownElement
 * @property {string} tag
 * @property {MarkdownNode[]} children
 * @property {string | null} [url] Null where it was not a web or mail address.
 * @property {number} [start]
 * @property {number} [level]
 * @property {string} [align]
 *
 * @typedef {string | MarkdownElement} MarkdownNode
 *
 * @typedef {object} CardElement Each type has only some of these.
 * @property {string} type
 * @property {string} id
 * @property {string} label
 * @property {string} style
 * @property {string | null} value
 * @property {string | null} url
 * @property {boolean} disabled
 * @property {string} placeholder
 * @property {string} reason
 * @property {MarkdownNode[]} nodes
 * @property {CardElement[]} children
 * @property {{label: string, value: string, description: string}[]} options
 * @property {string[]} headers
 * @property {string[][]} rows
 * @property {string[]} align
 *
 * @typedef {{title: string, subtitle: string, children: CardElement[]}} Card
 * @typedef {{name: string, size: number | null, url: string | null, isRemote: boolean, isPicture: boolean}} Attachment
 *
 * @typedef {object} Message
 * @property {string} key
 * @property {"user" | "agent" | "playground"} sender The playground's marks have only `text` and `tone`.
 * @property {string} [tone]
 * @property {string} [author]
 * @property {string | null} createdAt
 * @property {string | null} text
 * @property {MarkdownNode[]} nodes
 * @property {Card | null} card
 * @property {Attachment[]} files
 * @property {string | null} quote
 * @property {string[]} reactions
 * @property {string[]} ownReactions
 * @property {string | null} change
 * @property {string | null} outcome
 * @property {string | null} remark
 * @property {boolean} canReact
 * @property {boolean} canEdit
 * @property {boolean} canDelete
 *
 * @typedef {object} Entry A delivery, a request, a step inside the agent, or a line of the history.
 * @property {string} key
 * @property {string} at
 * @property {"delivery" | "request" | "agent" | "record"} source
 * @property {string} title
 * @property {string} summary
 * @property {string | null} outcome
 * @property {string} tone
 * @property {number | null} milliseconds
 * @property {string[]} problems
 * @property {[name: string, text: string][]} facts
 * @property {string | null} path Where its JSON is.
 *
 * @typedef {[title: string, members: [name: string, json: string][]][]} Details
 *
 * @typedef {object} View An item that has not changed is the same object as in the view before.
 * @property {Status} status
 * @property {Page<ConversationRow>} conversations
 * @property {Conversation} [conversation]
 * @property {Page<Message>} [messages]
 * @property {Page<Entry>} [entries]
 * @property {Details} [details]
 */

/**
 * @template Item
 * @typedef {object} Page A window of a list, oldest first.
 * @property {Item[]} items
 * @property {number} before
 * @property {number} after
 * @property {string | null} earlier The end of the window before this one.
 * @property {string | null} later The end of the next one, or null if that reaches the newest.
 */

export {};
