//! Java's `Turn`, `MessageHandle` and `ConversationMetadata`. Named arguments become a class of options.

use heck::ToUpperCamelCase;

use super::file;
use crate::generate::Output;
use crate::generate::host::kotlin::parameters::{Parameter, block, forms, overloads, signature, tags};
use crate::generate::host::kotlin::{kdoc, members};
use crate::generate::host::table::{Argument, Given, Gives, Receiver, Sent, Table, Type, Verb};

const TURN: &str = "/**
 * What an agent says and does in a conversation at one go. Its calls reach Novu in the order that you make them.
 *
 * A method with an `Async` twin is sent at once, and blocks until Novu has it. A failure of the twin is in its future,
 * so wait for that or return it. The others are queued, and the turn's end reports any that failed.
 */
open class Turn internal constructor(private val turn: dev.novuagents.Turn) {
    private val calls = turn.calls

    /** Names this conversation, for a later turn. */
    val conversationRef: ConversationRef get() = turn.conversationRef

    /** The conversation's metadata. */
    val metadata: ConversationMetadata = ConversationMetadata(calls)

    /** A handle on an earlier message, by the id of its own handle or by its platform's id. */
    fun messageHandle(id: String): MessageHandle = MessageHandle(calls, id)

    /**
     * Shows markdown as it is produced, and closes [chunks]. If that throws, the text so far stays and the
     * exception is rethrown.
     *
     * @return The last message, or null if the text was blank.
     */
    fun stream(chunks: Stream<out CharSequence>): MessageHandle? =
        blocking { calls.stream(chunks.toFlow()) }?.let(::messageHandle)

    /** Starts [stream]. The chunks are read on another thread. */
    fun streamAsync(chunks: Stream<out CharSequence>): CompletableFuture<MessageHandle?> =
        future { calls.stream(chunks.toFlow().flowOn(HANDLER_THREADS))?.let(::messageHandle) }
";

const MESSAGE: &str = r#"/**
 * A message that its turn can change.
 *
 * @property id The id for reactions, and for [Turn.messageHandle] in a later turn.
 */
class MessageHandle internal constructor(private val calls: TurnCalls, val id: String) {
    override fun toString(): String = "MessageHandle(id=$id)"
"#;

const METADATA: &str = "/** A conversation's metadata as a turn sees it. Changes are queued. */
class ConversationMetadata internal constructor(private val calls: TurnCalls) {
    /** Every value, with this turn's changes applied. */
    val current: Map<String, Any?> get() = calls.metadata().toPlain()

    /** A value, with this turn's changes applied. */
    fun get(key: String): Any? = calls.metadata(key)?.toPlain()
";

pub fn generate(table: &Table) -> Vec<Output> {
    let class = |name: &str, head: &str, receiver: Receiver, imports: &[&str]| {
        let methods = Vec::from_iter(table.verbs_on(receiver).flat_map(methods));
        file(name, imports, &format!("{head}\n{}\n}}", members(&methods)))
    };
    let of_verbs = table.verbs.iter().filter(|verb| !named(verb).is_empty());
    let mut options = Vec::from_iter(of_verbs.map(|verb| {
        options_class(&options_name(verb), &format!("The options of `{}`.", verb.method()), &named(verb))
    }));
    let of_turn = table.options.turn.iter().map(|option| Argument { given: Given::Named, ..option.clone() });
    options.push(options_class("TurnOptions", "The options of [Client.turn].", &Vec::from_iter(of_turn)));
    vec![
        class("Turn", TURN, Receiver::Turn, &["java.util.stream.Stream", "kotlinx.coroutines.flow.flowOn"]),
        class("MessageHandle", MESSAGE, Receiver::Message, &[]),
        class("ConversationMetadata", METADATA, Receiver::Metadata, &[]),
        file("VerbOptions", &[], &options.join("\n\n")),
    ]
}

fn named(verb: &Verb) -> Vec<Argument> {
    verb.arguments.iter().filter(|argument| argument.given == Given::Named).cloned().collect()
}

fn options_name(verb: &Verb) -> String {
    format!("{}Options", verb.name.to_upper_camel_case())
}

/// An argument's forms, with Java's types for JSON and time.
fn java_forms(argument: &Argument) -> Vec<Parameter> {
    let translate = |form: Parameter| {
        let (declared, passed) = if form.declared.starts_with("Duration") {
            (format!("java.time.{}", form.declared), form.passed.replacen("seconds(", "duration(", 1))
        } else if form.declared.starts_with("JsonElement") {
            let declared = match (&argument.ty, argument.given) {
                (Type::Json, Given::Required) => "Any?".into(),
                (Type::Json, _) => "Any? = null".into(),
                _ => form.declared.replace("JsonElement", "Map<String, *>"),
            };
            (declared, form.passed.replacen("json(", "plain(", 1))
        } else {
            return form;
        };
        Parameter { declared, passed, ..form }
    };
    forms(argument).into_iter().map(translate).collect()
}

fn options_class(class: &str, doc: &str, options: &[Argument]) -> String {
    let setter = |form: Parameter| {
        let (name, ty, passed) = (&form.name, form.ty(), &form.passed);
        let doc = form.doc.as_ref().map(|doc| kdoc(doc, &[])).unwrap_or_default();
        format!("{doc}fun {name}({name}: {ty}): {class} = apply {{ arguments.{passed} }}")
    };
    let setters = members(&Vec::from_iter(options.iter().flat_map(java_forms).map(setter)));
    format!(
        "{}class {class} internal constructor(private val arguments: Arguments) {{\n{setters}\n}}",
        kdoc(doc, &[])
    )
}

fn methods(verb: &Verb) -> Vec<String> {
    let positional = verb.arguments.iter().filter(|argument| argument.given != Given::Named);
    let mut forms = Vec::from_iter(positional.map(java_forms));
    if !named(verb).is_empty() {
        let class = options_name(verb);
        forms.push(vec![Parameter {
            name: "options".into(),
            declared: format!("Consumer<{class}> = Consumer {{}}"),
            doc: None,
            passed: format!("options.accept({class}(this))"),
        }]);
    }
    // `askChoice` has an argument of that name.
    for form in
        forms.iter_mut().flatten().filter(|form| form.name == "options" && form.ty().starts_with("List"))
    {
        (form.name, form.passed) = ("choices".into(), form.passed.replace(", options", ", choices"));
    }
    overloads(&forms).iter().flat_map(|parameters| method(verb, parameters)).collect()
}

/// A queued verb has one method, and an awaited one also its twin.
fn method(verb: &Verb, parameters: &[Parameter]) -> Vec<String> {
    let mut passed = parameters.to_vec();
    if verb.on == Receiver::Message {
        let id = Parameter::own("id", "String", "");
        passed.insert(0, Parameter { passed: r#"text("messageId", this@MessageHandle.id)"#.into(), ..id });
    }
    let function = if verb.sent == Sent::Awaited { "send" } else { "queue" };
    let call = format!("calls.{function}({:?}) {}", verb.name, block(&passed));
    let (result, value) = match verb.gives {
        Some(Gives::Message) => ("MessageHandle", "MessageHandle(calls, checkNotNull(id))"),
        Some(Gives::RequestId) => ("RequestId", "RequestId(checkNotNull(id))"),
        None => ("Unit", ""),
    };
    let body = if value.is_empty() { call } else { format!("val id = {call}\n{value}") };
    let has_default = parameters.iter().any(|parameter| parameter.declared.contains(" = "));
    let declare = |doc: &str, name: &str, result: &str, runner: &str| {
        format!(
            "{}{}{} = {runner} {{\n{}\n}}",
            kdoc(doc, &tags(parameters)),
            if has_default { "@JvmOverloads\n" } else { "" },
            signature(&format!("fun {name}"), parameters, &format!(": {result}")),
            textwrap::indent(&body, "    "),
        )
    };
    let name = verb.method();
    if verb.sent == Sent::Queued {
        return vec![declare(&format!("{} Queued.", verb.doc), name, result, &format!("run<{result}>"))];
    }
    let (promised, runner) = if value.is_empty() { ("Void?", "voidFuture") } else { (result, "future") };
    vec![
        declare(&verb.doc, name, result, "blocking"),
        declare(
            &format!("Starts [{name}]."),
            &format!("{name}Async"),
            &format!("CompletableFuture<{promised}>"),
            runner,
        ),
    ]
}
