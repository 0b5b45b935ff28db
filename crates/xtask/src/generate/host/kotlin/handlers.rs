//! `AgentBuilder`, and the contexts that its handlers are given.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use heck::ToUpperCamelCase;

use super::{file, kdoc, members};
use crate::generate::Output;
use crate::generate::host::table::{Event, Member, Table, Type};

const BUILDER: &str = r#"/**
 * Collects an agent's handlers, one of each kind.
 *
 * A handler's last expression is its answer. Markdown, a [Card], a [Content] or a card's JSON becomes the
 * turn's last reply, and a `Flow` or `Sequence` of text is streamed. Null, `Unit`, blank text and what a verb
 * returned post nothing. From [onRun], a `Flow`, `Sequence` or `Iterable` goes to [relay].
 */
@NovuDsl
class AgentBuilder internal constructor() {
    internal val handlers = Handlers()

    /**
     * Another handler threw, or a call that it queued failed. Return markdown or a card to show the user,
     * [SUPPRESS] to show nothing, or null for Novu's own error message.
     */
    fun onError(handler: suspend (error: Throwable, ctx: HandlerContext) -> Any?): Unit =
        handlers.add("onError") { handler(checkNotNull(it.error), HandlerContext(it)) }
"#;

const CONTEXT: &str = "/** A handler's [Turn], and the event that started it. */
open class HandlerContext internal constructor(internal val invocation: Invocation) : Turn(invocation.calls) {
    /**
     * Whether the user's Stop, the deadline or a forced close has cut the turn off. The handler's coroutine
     * is cancelled then, so this is for work that it handed elsewhere.
     */
    val cancelled: Boolean get() = invocation.read { isCancelled() }

    /** Why the turn was cut off, or null if it was not. */
    val cancelReason: CancelReason? get() = invocation.read { cancelReason() }?.let(::CancelReason)

    /** Values that this turn's middleware, handler and error handler share. Any thread may use it. */
    val locals: MutableMap<String, Any?> get() = invocation.locals

    /** The history's messages as a language model takes them. The one being delivered is there once, last. */
    fun llmMessages(): List<LlmMessage> = invocation.llmMessages()

    /**
     * The conversation as a model takes it, with all that this turn has relayed so far. The messages start with
     * the user, end with the user or a tool's result, and leave no call unanswered.
     *
     * @param files How the model gets pictures and PDFs.
     * @param maxBytes The most that the messages may take, 20 MiB by default. The oldest turns are left out first.
     */
    suspend fun modelMessages(
        format: MessageFormat,
        files: FileMode = FileMode.INLINE,
        maxBytes: Int? = null,
    ): List<JsonObject> = invocation.modelMessages(format, files, maxBytes)

    /**
     * AG-UI's `RunAgentInput`: the messages, the last state, and in `resume` the answers to a paused run.
     *
     * An approved call is given to one run only. If that run's result is lost, later ones are told that it is
     * unknown. The options are those of [modelMessages].
     */
    suspend fun runInput(files: FileMode = FileMode.INLINE, maxBytes: Int? = null): JsonObject =
        invocation.runInput(files, maxBytes)

    /** An attachment's bytes, up to 25 MiB. Its link lasts 15 minutes, and is not sent the secret key. */
    suspend fun download(attachment: Attachment): ByteArray = invocation.download(attachment)

    /**
     * Runs [function] at most once for this delivery, and gives its result, which is remembered.
     *
     * If it has thrown, or a crash came inside it, this fails with the outcome `unknown`. Only a database
     * store remembers it from one attempt to the next.
     */
    suspend fun once(key: String, function: suspend () -> JsonElement): JsonElement = invocation.once(key, function)
";

pub fn generate(table: &Table) -> Result<Vec<Output>> {
    let handlers = members(&Vec::from_iter(table.events.iter().map(handler)));
    let common = properties(table, |member| member.contexts.is_empty())?;
    let mut contexts = format!("{CONTEXT}\n{common}\n}}\n");
    for sort in sorts(table) {
        let events = table.events.iter().filter(|event| event.context.as_ref() == Some(sort));
        let events = Vec::from_iter(events.map(|event| format!("[AgentBuilder.{}]", event.name))).join(", ");
        contexts += &format!(
            "\n{}class {} internal constructor(invocation: Invocation) : HandlerContext(invocation) {{\n{}\n}}\n",
            kdoc(&format!("The context of {events}."), &[]),
            context_class(Some(sort)),
            properties(table, |member| member.contexts.contains(sort))?,
        );
    }
    contexts += &context_of(table);
    Ok(vec![
        file("server/AgentBuilder", &[], &format!("{BUILDER}\n{handlers}\n}}")),
        file("server/Contexts", &[], &contexts),
    ])
}

/// The sorts of context beside the common one.
pub fn sorts(table: &Table) -> BTreeSet<&String> {
    table.events.iter().filter_map(|event| event.context.as_ref()).collect()
}

fn context_of(table: &Table) -> String {
    let case = |event: &Event| {
        format!("    {:?} -> {}(invocation)\n", event.name, context_class(event.context.as_ref()))
    };
    format!(
        "
/** What a middleware around this handler is given. */
internal fun contextOf(handler: String, invocation: Invocation): HandlerContext = when (handler) {{
{}    else -> HandlerContext(invocation)
}}",
        String::from_iter(table.events.iter().filter(|event| event.context.is_some()).map(case))
    )
}

pub fn context_class(sort: Option<&String>) -> String {
    format!("{}Context", sort.map_or("Handler".into(), |sort| sort.to_upper_camel_case()))
}

fn handler(Event { name, context, doc, .. }: &Event) -> String {
    let is_run = context.as_deref() == Some("run");
    let (doc, context) = (kdoc(doc, &[]), context_class(context.as_ref()));
    let call = format!("handler({context}(it))");
    let call = if is_run { format!("it.relayIfEvents({call})") } else { call };
    format!(
        "{doc}fun {name}(handler: suspend (ctx: {context}) -> Any?): Unit =
    handlers.add({name:?}) {{ {call} }}"
    )
}

fn properties(table: &Table, is_wanted: impl Fn(&Member) -> bool) -> Result<String> {
    let wanted = table.context.iter().filter(|member| is_wanted(member));
    Ok(members(&wanted.map(property).collect::<Result<Vec<_>>>()?))
}

/// Its type in Kotlin, and the method of `Invocation` that reads it.
pub fn type_of(member: &Member) -> Result<(String, &'static str)> {
    let name = &member.name;
    let (ty, reader) = match &member.ty {
        Type::Schema(ty) if ty == "ToolDecision" => (ty.as_str(), "decision"),
        Type::Schema(ty) => (ty.as_str(), "read"),
        Type::Text => ("String", "read"),
        Type::Flag => ("Boolean", "read"),
        Type::Number => ("Int", "read"),
        Type::Object | Type::Json if member.optional => ("JsonElement", "json"),
        _ => bail!("a context's member cannot have the type of `{name}` in Kotlin yet"),
    };
    let ty = if member.list { format!("List<{ty}>") } else { ty.into() };
    Ok((if member.optional { ty + "?" } else { ty }, reader))
}

fn property(member: &Member) -> Result<String> {
    let (name, doc, (ty, reader)) = (&member.name, kdoc(&member.doc, &[]), type_of(member)?);
    let read = member.unique_name().to_upper_camel_case();
    Ok(format!("{doc}val {name}: {ty} by lazy {{ invocation.{reader} {{ read{read}() }} }}"))
}
