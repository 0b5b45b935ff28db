//! `Turn`, `MessageHandle` and `ConversationMetadata`.

use anyhow::Result;

use super::parameters::{Parameter, block, forms, overloads, signature, tags};
use super::{file, kdoc, members};
use crate::generate::Output;
use crate::generate::host::table::{Argument, Gives, Receiver, Sent, Table, Type, Verb};

const TURN: &str = "/**
 * What an agent says and does in a conversation at one go. Its calls reach Novu in the order that you make them.
 *
 * A method checks its arguments when it is called, and throws [NovuException]. One that suspends is sent at
 * once. The others are queued: they go with a later request, and the turn's end reports any that failed.
 */
open class Turn internal constructor(internal val calls: TurnCalls) {
    /** Names this conversation, for a later turn. */
    val conversationRef: ConversationRef by lazy { calls.conversationRef() }

    /** The conversation's metadata. */
    val metadata: ConversationMetadata = ConversationMetadata(calls)

    /** A handle on an earlier message, by the id of its own handle or by its platform's id. */
    fun messageHandle(id: String): MessageHandle = MessageHandle(calls, id)

    /**
     * Shows markdown as it is produced: by paced edits where the platform allows them, and else as typing
     * and then the whole text. If [chunks] throws, the text so far stays and the exception is rethrown.
     *
     * @return The last message, or null if the text was blank.
     */
    suspend fun stream(chunks: Flow<String>): MessageHandle? = calls.stream(chunks)?.let(::messageHandle)

    /** Streams a sequence, which is read on the caller's thread. */
    suspend fun stream(chunks: Sequence<String>): MessageHandle? = stream(chunks.asFlow())

    /** Streams a collection or any other iterable, which is read on the caller's thread. */
    suspend fun stream(chunks: Iterable<String>): MessageHandle? = stream(chunks.asFlow())
";

const MESSAGE: &str = r#"/**
 * A message that its turn can change.
 *
 * @property id The id for reactions, and for [Turn.messageHandle] in a later turn.
 */
class MessageHandle internal constructor(private val calls: TurnCalls, val id: String) {
    override fun toString(): String = "MessageHandle(id=$id)"
"#;

const METADATA: &str = "/**
 * A conversation's metadata as a turn sees it. A handler's turn starts with what Novu sent, and any other
 * turn with nothing. Changes are queued.
 */
class ConversationMetadata internal constructor(private val calls: TurnCalls) {
    /** Every value, with this turn's changes applied. */
    val current: JsonObject get() = calls.metadata()

    /** A value, with this turn's changes applied. */
    operator fun get(key: String): JsonElement? = calls.metadata(key)
";

pub fn generate(table: &Table) -> Result<Vec<Output>> {
    let class = |name: &str, head: &str, receiver: Receiver, imports: &[&str]| {
        let methods = Vec::from_iter(table.verbs_on(receiver).flat_map(methods));
        file(name, imports, &format!("{head}\n{}\n}}", members(&methods)))
    };
    let json = ["kotlinx.serialization.json.JsonObject", "kotlinx.serialization.json.JsonPrimitive"];
    Ok(vec![
        class("Turn", TURN, Receiver::Turn, &["kotlinx.coroutines.flow.asFlow"]),
        class("MessageHandle", MESSAGE, Receiver::Message, &[]),
        class("ConversationMetadata", METADATA, Receiver::Metadata, &json),
    ])
}

fn methods(verb: &Verb) -> Vec<String> {
    let forms = Vec::from_iter(verb.arguments.iter().map(|argument| match (verb.on, &argument.ty) {
        (Receiver::Metadata, Type::Json) => json_or_primitive(argument),
        _ => forms(argument),
    }));
    overloads(&forms).iter().map(|parameters| method(verb, parameters)).collect()
}

fn json_or_primitive(argument: &Argument) -> Vec<Parameter> {
    let (json, name) = (Parameter::of(argument), &argument.name);
    let passed = format!("json({name:?}, JsonPrimitive({name}))");
    let primitive = |ty: &str| Parameter { declared: ty.into(), passed: passed.clone(), ..json.clone() };
    vec![json.clone(), primitive("String"), primitive("Number"), primitive("Boolean")]
}

fn method(verb: &Verb, parameters: &[Parameter]) -> String {
    let (modifier, call, note) = match verb.sent {
        Sent::Awaited => ("suspend ", "send", ""),
        Sent::Queued if verb.method() == "set" => ("operator ", "queue", " Queued."),
        Sent::Queued => ("", "queue", " Queued."),
    };
    let (bound, result, returned) = match verb.gives {
        Some(Gives::Message) => {
            ("val id = ", ": MessageHandle", "\nreturn MessageHandle(calls, checkNotNull(id))")
        }
        Some(Gives::RequestId) => ("val id = ", ": RequestId", "\nreturn RequestId(checkNotNull(id))"),
        None => ("", "", ""),
    };
    let mut passed = parameters.to_vec();
    if verb.on == Receiver::Message {
        let id = Parameter::own("id", "String", "");
        passed.insert(0, Parameter { passed: r#"text("messageId", this@MessageHandle.id)"#.into(), ..id });
    }
    let body = format!("{bound}calls.{call}({:?}) {}{returned}", verb.name, block(&passed));
    format!(
        "{}{} {{\n{}\n}}",
        kdoc(&format!("{}{note}", verb.doc), &tags(parameters)),
        signature(&format!("{modifier}fun {}", verb.method()), parameters, result),
        textwrap::indent(&body, "    "),
    )
}
