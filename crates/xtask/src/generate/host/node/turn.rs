//! A turn, its metadata and its messages.

use heck::ToUpperCamelCase;

use super::syntax::{OptionInterface, OptionInterfaces, list, method, object, parameter, split};
use crate::generate::host::table::{Gives, Receiver, Sent, Table, Verb};

/// Each class up to its verbs.
const CLASSES: [(Receiver, &str); 3] = [
    (
        Receiver::Message,
        r#"/** A message that a turn can change. */
export class MessageHandle {
  /** The id for reactions, and for `messageHandle` in a later turn. */
  readonly id: string;
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs, id: string) {
    this.#verbs = verbs;
    this.id = id;
  }
"#,
    ),
    (
        Receiver::Metadata,
        r#"/**
 * A conversation's metadata as a turn sees it. A handler's turn starts with what Novu sent, and any
 * other turn with nothing. Changes are queued.
 */
export class Metadata {
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs) {
    this.#verbs = verbs;
  }

  /** A copy of every value, with this turn's changes applied. */
  get current(): Record<string, unknown> {
    return this.#verbs.metadata();
  }

  /** A copy of one value, with this turn's changes applied, or `undefined`. */
  get(key: string): unknown {
    return this.#verbs.metadata(this.#verbs.text("key", key));
  }
"#,
    ),
    (
        Receiver::Turn,
        r#"/**
 * What an agent says and does in a conversation at one go. Its calls reach Novu in the order that you make them.
 *
 * A method checks its arguments when it is called, and throws a `validation` error there. One that
 * returns a promise is sent at once, awaited or not; the others ride with the next request. A
 * failure that nobody awaited is reported when the turn ends.
 */
export class Turn {
  /** The conversation's metadata. */
  readonly metadata: Metadata;
  readonly #verbs: Verbs;

  /** @internal */
  constructor(verbs: Verbs) {
    this.#verbs = verbs;
    this.metadata = new Metadata(verbs);
  }

  /** Names this conversation, for a later `client.turn`. It is plain data, and holds no secret. */
  get conversationRef(): ConversationRef {
    return this.#verbs.conversationRef();
  }

  /**
   * Shows markdown as it is produced: by paced edits where the platform allows them, and else as
   * typing and then the whole text. It runs to its end, awaited or not. If the producer throws, the
   * text so far stays.
   * @returns The last message, unless the text was blank.
   */
  stream(chunks: AsyncIterable<string> | Iterable<string>): Promise<MessageHandle | undefined> {
    return this.#verbs.stream(chunks, (id) => (id === null ? undefined : this.messageHandle(id)));
  }

  /** Starts a stream that you feed yourself, as from a callback. */
  streamWriter(): StreamWriter {
    return new StreamWriter(this.#verbs.writer((id) => (id === null ? undefined : this.messageHandle(id))));
  }

  /**
   * Shows a model's run as it happens: its text as a stream, its tool calls as steps, and its interrupts as
   * approval cards. It takes AG-UI events, and plain strings for text. It runs to its end, awaited or not.
   */
  relay(events: RunEvents): Promise<Relayed> {
    return this.#verbs.relay(events, (id, text) => new Relayed(text, id ? this.messageHandle(id) : undefined));
  }

  /** A handle on an earlier message, by the id of its own handle or by its platform's id. */
  messageHandle(id: string): MessageHandle {
    return new MessageHandle(this.#verbs, this.#verbs.text("id", id));
  }
"#,
    ),
];

const RELAYED: &str = r#"/** What `relay` has shown. A handler that returns it posts nothing more. */
export class Relayed {
  /** All the run's text. */
  readonly text: string;
  /** Its last message, unless the text was blank. */
  readonly message: MessageHandle | undefined;

  /** @internal */
  constructor(text: string, message: MessageHandle | undefined) {
    this.text = text;
    this.message = message;
  }
}
"#;

const STREAM_WRITER: &str = r#"/** Takes a streamed answer piece by piece. If the turn's code returns before `finish`, the text so far stays. */
export class StreamWriter {
  readonly #writer: Writer<MessageHandle | undefined>;

  /** @internal */
  constructor(writer: Writer<MessageHandle | undefined>) {
    this.#writer = writer;
  }

  /**
   * Adds markdown, without waiting.
   * @returns False once text can no longer reach the user. It does not throw then, as that would end the
   * process from a callback.
   */
  push(text: string): boolean {
    return this.#writer.push(text);
  }

  /**
   * Shows the whole text.
   * @returns The last message, unless the text was blank.
   */
  finish(): Promise<MessageHandle | undefined> {
    return this.#writer.finish();
  }
}

"#;

pub fn classes(table: &Table) -> String {
    let mut interfaces = OptionInterfaces::default();
    let classes = CLASSES.map(|(receiver, start)| {
        let verbs: String = table.verbs_on(receiver).map(|verb| verb_method(verb, &mut interfaces)).collect();
        format!("{start}{verbs}}}\n\n")
    });
    interfaces.code() + &classes.concat() + STREAM_WRITER + RELAYED
}

/// A parameter's name, where the published one is not the table's.
fn parameter_name<'a>(verb: &Verb, argument: &'a str) -> &'a str {
    match (verb.name.as_str(), argument) {
        ("tell", "prompt") => "notice",
        (_, "prompt") => "question",
        (_, "options") => "choices",
        _ => argument,
    }
}

fn verb_method(verb: &Verb, interfaces: &mut OptionInterfaces) -> String {
    let (positional, named) = split(&verb.arguments);
    let (mut doc, mut parameters, mut members) = (verb.doc.clone(), Vec::new(), Vec::new());
    if verb.on == Receiver::Message {
        members.push("messageId: this.id".to_owned());
    }
    for argument in positional {
        let name = parameter_name(verb, &argument.name);
        doc.extend(argument.doc.iter().map(|text| format!("\n@param {name} {text}")));
        parameters.push(parameter(name, argument));
        members.push(if name == argument.name { name.into() } else { format!("{}: {name}", argument.name) });
    }
    if !named.is_empty() {
        let names = Vec::from_iter(named.iter().map(|option| format!("{:?}", option.name)));
        members.push(format!("...this.#verbs.known(options, {})", names.join(", ")));
        // The type of these options has no public name.
        let ty = if verb.name == "requestToolApproval" {
            doc.extend(named.iter().map(|option| format!("\n@param options.{} {}", option.name, option.doc)));
            object(&Vec::from_iter(named.iter().map(|option| option.declaration())))
        } else {
            let (name, users) =
                (format!("{}Options", verb.name.to_upper_camel_case()), vec![verb.method().into()]);
            let published = (verb.gives == Some(Gives::RequestId)).then_some("QuestionOptions");
            interfaces.add(published, OptionInterface { name, users, parent: None, members: named })
        };
        parameters.push(format!("options?: {ty}"));
    }

    let mut arguments = vec![format!("{:?}", verb.name), object(&members)];
    let mut body = String::new();
    if arguments[1].len() > 80 {
        body = list("    ", "const args = { ", &members, " };");
        arguments[1] = "args".into();
    }
    let (result, open, close) = match (verb.sent, verb.gives) {
        (Sent::Awaited, None) => ("Promise<void>", "return this.#verbs.send(", ");"),
        (Sent::Awaited, Some(Gives::Message)) => {
            arguments.push("(id) => new MessageHandle(this.#verbs, id as string)".into());
            ("Promise<MessageHandle>", "return this.#verbs.sendFor(", ");")
        }
        (Sent::Awaited, Some(Gives::RequestId)) => {
            arguments.push("(id) => id as string".into());
            ("Promise<string>", "return this.#verbs.sendFor(", ");")
        }
        (Sent::Queued, None) => ("void", "this.#verbs.queue(", ");"),
        (Sent::Queued, Some(_)) => ("string", "return this.#verbs.queue(", ") as string;"),
    };
    method(&doc, verb.method(), &parameters, result, &(body + &list("    ", open, &arguments, close)))
}
