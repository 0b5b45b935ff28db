// The shapes that `views/` sends. Only editors and type checkers read this file.

/**
 * @typedef {object} Status
 * @property {{health: "unknown" | "ready" | "down" | "otherKey" | "noAgents", advice: string}} bridge
 * @property {string[]} agents
 * @property {Record<string, boolean>} switches
 * @property {{queued: {type: string, status?: number}[], rate: number, stalled: number}} faults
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
 * @property {{status: string, steps: {name: string, input: unknown}[]} | null} plan
 * @property {{id: string, name: string}[]} approvals Those that have no buttons in the chat.
 * @property {{requestId: string, title: string} | null} question
 * @property {boolean} isRunning
 * @property {string[]} limits
 * @property {string[]} dropped
 * @property {number} droppedCount
 *
 * @typedef {object} MarkdownElement
 * @property {string} tag
 * @property {MarkdownNode[]} children
 * @property {string | null} [url] Null where it was not a web or mail address.
 * @property {number} [start]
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
 * @property {"user" | "agent"} sender
 * @property {string} author
 * @property {string | null} createdAt
 * @property {string | null} text
 * @property {MarkdownNode[]} nodes
 * @property {Card | null} card
 * @property {Attachment[]} files
 * @property {string | null} quote
 * @property {string[]} reactions
 * @property {string[]} ownReactions
 * @property {number} edits
 * @property {boolean} canReact
 * @property {boolean} canEdit
 * @property {boolean} canDelete
 *
 * @typedef {object} Entry A delivery, a request, or a line of the history.
 * @property {string} key
 * @property {string} at
 * @property {string} title
 * @property {string} summary
 * @property {string} tone
 * @property {string} path Where its JSON is.
 * @property {"delivery" | "request"} [direction]
 * @property {string} [outcome]
 * @property {number | null} [milliseconds]
 * @property {string} [problem]
 *
 * @typedef {object} Details
 * @property {Record<string, unknown>} metadata
 * @property {{role: string, name: string, record: Record<string, unknown> | null}[]} participants
 * @property {Record<string, unknown>} platformContext
 * @property {Record<string, unknown> | null} context
 * @property {Record<string, unknown>} record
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
