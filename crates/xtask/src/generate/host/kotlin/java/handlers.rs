//! Java's `AgentBuilder`, and the contexts that its handlers are given.

use anyhow::Result;

use super::file;
use crate::generate::Output;
use crate::generate::host::kotlin::handlers::{context_class, sorts, type_of};
use crate::generate::host::kotlin::{kdoc, members};
use crate::generate::host::table::{Event, Member, Table, Type};
use crate::generate::model::{Kind, Model};

const BUILDER: &str = "/** Collects an agent's handlers, one of each kind. From [onRun], a `Stream` or `Iterable` of text and maps is relayed. */
class AgentBuilder internal constructor(private val id: String) {
    private val handlers = ArrayList<dev.novuagents.AgentBuilder.() -> Unit>()
    private var overlap = Overlap.QUEUE
    private var quiet = Duration.ZERO

    /** What becomes of a message that arrives during a turn: `queue`, which is the default, `merge` or `interrupt`. */
    fun overlap(overlap: String): AgentBuilder = apply { this.overlap = Overlap(overlap) }

    /** Holds a message's turn until the user has paused for this long. */
    fun quiet(quiet: java.time.Duration): AgentBuilder = apply { this.quiet = quiet.toKotlinDuration() }

    /** Makes the agent. */
    fun build(): Agent {
        val all = handlers.toList()
        return Agent(agent(id, overlap, quiet) { all.forEach { it() } })
    }

    private fun add(handler: dev.novuagents.AgentBuilder.() -> Unit) = apply { handlers += handler }

    /** Another handler threw, or a call that it queued failed. */
    fun onError(handler: ErrorHandler): AgentBuilder =
        add { onError { error, ctx -> answerOf { handler.handle(error, HandlerContext(ctx)) } } }
";

const CONTEXT: &str = "/** A handler's [Turn], and the event that started it. */
open class HandlerContext internal constructor(private val ctx: dev.novuagents.HandlerContext) : Turn(ctx) {
    /** Whether the turn was cut off. The handler's thread is interrupted then, so this is for work elsewhere. */
    val isCancelled: Boolean get() = ctx.cancelled

    /** Why the turn was cut off: `stopped`, `interrupted`, `deadline` or `closed`. Null if it was not. */
    val cancelReason: String? get() = ctx.cancelReason?.value

    /** Values that this turn's middleware, handler and error handler share. Any thread may use it. */
    val locals: MutableMap<String, Any?> get() = ctx.locals

    /** The history's messages as a language model takes them. The one being delivered is there once, last. */
    fun llmMessages(): List<LlmMessage> = ctx.llmMessages()

    /**
     * The conversation as a model takes it, with all that this turn has relayed so far.
     *
     * @param format `ag-ui`, `openai` or `anthropic`.
     * @param files How the model gets pictures and PDFs: `inline`, `url` or `none`.
     * @param maxBytes The most that the messages may take, 20 MiB by default.
     */
    @JvmOverloads
    fun modelMessages(
        format: String,
        files: String = FileMode.INLINE.value,
        maxBytes: Int? = null,
    ): List<Map<String, Any?>> =
        blocking { ctx.modelMessages(MessageFormat(format), FileMode(files), maxBytes) }.map { it.toPlain() }

    /** AG-UI's `RunAgentInput`. The options are those of [modelMessages]. */
    @JvmOverloads
    fun runInput(files: String = FileMode.INLINE.value, maxBytes: Int? = null): Map<String, Any?> =
        blocking { ctx.runInput(FileMode(files), maxBytes) }.toPlain()

    /** An attachment's bytes, up to 25 MiB. Its link lasts 15 minutes, and is not sent the secret key. */
    fun download(attachment: Attachment): ByteArray = blocking { ctx.download(attachment) }

    /**
     * Runs [function] at most once for this delivery, and gives its result, which is remembered as JSON.
     *
     * If it has thrown, or a crash came inside it, this fails with the outcome `unknown`. Only a database
     * store remembers it from one attempt to the next.
     */
    @Throws(Exception::class)
    fun once(key: String, function: Callable<*>): Any? =
        blocking { ctx.once(key) { JsonValues.of(function.call()) } }.toPlain()
";

pub fn generate(table: &Table, model: &Model) -> Result<Vec<Output>> {
    let properties = |is_wanted: &dyn Fn(&Member) -> bool| -> Result<String> {
        let wanted = table.context.iter().filter(|member| is_wanted(member));
        Ok(members(&wanted.map(|member| property(member, model)).collect::<Result<Vec<_>>>()?))
    };
    let mut contexts = format!("{CONTEXT}\n{}\n}}\n", properties(&|member| member.contexts.is_empty())?);
    let mut cases = String::new();
    for sort in sorts(table) {
        let class = context_class(Some(sort));
        let events = table.events.iter().filter(|event| event.context.as_ref() == Some(sort));
        let events = Vec::from_iter(events.map(|event| format!("[AgentBuilder.{}]", event.name))).join(", ");
        contexts += &format!(
            "\n{}class {class} internal constructor(private val ctx: dev.novuagents.{class}) : \
            HandlerContext(ctx) {{\n{}\n}}\n",
            kdoc(&format!("The context of {events}."), &[]),
            properties(&|member| member.contexts.contains(sort))?,
        );
        cases += &format!("    is dev.novuagents.{class} -> {class}(ctx)\n");
    }
    contexts += &format!(
        "\ninternal fun contextOf(ctx: dev.novuagents.HandlerContext): HandlerContext = when (ctx) {{
{cases}    else -> HandlerContext(ctx)
}}"
    );
    let handlers = members(&Vec::from_iter(table.events.iter().map(handler)));
    Ok(vec![
        file("AgentBuilder", &["kotlin.time.toKotlinDuration"], &format!("{BUILDER}\n{handlers}\n}}")),
        file("Contexts", &["java.util.concurrent.Callable"], &contexts),
    ])
}

fn handler(Event { name, context, doc, .. }: &Event) -> String {
    let class = context_class(context.as_ref());
    let answer = format!("answerOf {{ handler.handle({class}(ctx)) }}");
    let answer = if context.as_deref() == Some("run") { format!("eventsOf({answer})") } else { answer };
    format!(
        "{}fun {name}(handler: Handler<{class}>): AgentBuilder =\n    add {{ {name} {{ ctx -> {answer} }} }}",
        kdoc(doc, &[])
    )
}

fn property(member: &Member, model: &Model) -> Result<String> {
    let name = &member.name;
    let is_set =
        |ty: &str| model.types.iter().any(|def| def.name == ty && matches!(def.kind, Kind::Set { .. }));
    let (ty, value) = match &member.ty {
        Type::Schema(ty) if ty == "ToolDecision" => (ty.clone(), format!("ToolDecision(ctx.{name}, this)")),
        Type::Schema(ty) if is_set(ty) => ("String".into(), format!("ctx.{name}.value")),
        Type::Object => ("Map<String, Any?>?".into(), format!("(ctx.{name} as? JsonObject)?.toPlain()")),
        Type::Json => ("Any?".into(), format!("ctx.{name}?.toPlain()")),
        _ => (type_of(member)?.0, format!("ctx.{name}")),
    };
    Ok(format!("{}val {name}: {ty} get() = {value}", kdoc(&member.doc, &[])))
}
