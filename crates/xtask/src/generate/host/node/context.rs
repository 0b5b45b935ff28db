//! An agent's handlers, and the contexts that they are given.

use heck::ToUpperCamelCase;

use super::syntax::{Property, check, comment, interface, method, type_name};
use crate::generate::host::table::{Member, Table, Type};

const FIXED_MEMBERS: &str = r#"
  /** Aborts when the user's Stop, a newer message, the deadline or a forced close cuts the turn off. Pass it to slow calls. */
  get signal(): AbortSignal {
    return this.#event.signal;
  }

  /** Why the turn was cut off, if it has been. */
  get cancelReason(): CancelReason | undefined {
    return this.#event.cancelReason;
  }

  /** Values that this turn's middleware, handler and `onError` share. */
  get locals(): Locals {
    return this.#event.locals;
  }

  /** The history's messages as a language model takes them. The one being delivered is there once, last. */
  llmMessages(): LlmMessage[] {
    return this.#event.llmMessages();
  }

  /**
   * The conversation as a model takes it, with all that this turn has relayed so far. The messages start with the
   * user, end with the user or a tool's result, and leave no call unanswered.
   * @param format `openai` is for Chat Completions, and `anthropic` for Messages.
   */
  modelMessages<Format extends keyof ModelMessages>(
    format: Format,
    options?: ModelMessageOptions,
  ): Promise<ModelMessages[Format]> {
    return this.#event.modelMessages(format, options);
  }

  /**
   * AG-UI's `RunAgentInput`: the messages, the last state, and in `resume` the answers to a paused run.
   *
   * An approved call is given to one run only. If that run's result is lost, later ones are told that it is unknown.
   */
  runInput(options?: ModelMessageOptions): Promise<RunInput> {
    return this.#event.runInput(options);
  }

  /** @internal */
  static eventOf(ctx: Context): HandledEvent {
    return ctx.#event;
  }

  /**
   * Runs `run` at most once for this delivery, and gives its result as JSON keeps it.
   *
   * If it has thrown, or a crash came inside it, this rejects with the outcome `unknown`. Only a database
   * store remembers it from one attempt to the next.
   */
  once<T>(key: string, run: () => T | PromiseLike<T>): Promise<T> {
    return this.#event.once(key, run);
  }
"#;

pub fn handlers(table: &Table) -> String {
    let handlers = table.events.iter().map(|event| {
        let ty = match event.context.as_deref() {
            None => "Handler".into(),
            Some("run") => "RunHandler".into(),
            Some(sort) => format!("Handler<{}>", context_name(sort)),
        };
        Property::optional(&event.name, &ty, &event.doc)
    });
    let on_error = Property::optional(
        "onError",
        "((error: unknown, ctx: Context) => Answer | typeof SUPPRESS | PromiseLike<Answer | typeof SUPPRESS>)",
        "Another handler threw `error`, or a call that it did not await failed. Return markdown or a card to \
         show the user, {@link SUPPRESS} to show nothing, or nothing for Novu's own error message.",
    );
    let handlers = Vec::from_iter(handlers.chain([on_error]).map(|handler| handler.checked_as("a function")));
    let doc = "An agent's handlers. An event with no handler is acknowledged, and answered with nothing.";
    interface(doc, "Handlers", None, &handlers) + &check("HANDLERS", "Handlers", &handlers)
}

pub fn contexts(table: &Table) -> String {
    let (mut fields, mut assignments, mut getters) = (String::new(), String::new(), String::new());
    for member in table.context.iter().filter(|member| !is_second_entry(table, member)) {
        let (name, may_be_absent) =
            (&member.name, member.optional || !(member.contexts.is_empty() || member.list));
        let ty = member_type(member) + if may_be_absent { " | undefined" } else { "" };
        if member.lazy {
            let read = if type_name(&member.ty) == "Message" { "messages" } else { "lazy" };
            let body = format!("    return this.#event.{read}({name:?});\n");
            getters += &method(&member.doc, &format!("get {name}"), &[], &ty, &body);
        } else {
            fields += &format!("{}  readonly {name}: {ty};\n", comment("  ", &member.doc));
            let value = match type_name(&member.ty) {
                "Message" => format!("event.message(members.{name})"),
                "Reaction" => format!("event.reaction(members.{name})"),
                "ToolDecision" => format!("event.decision(members.{name}, members.action, this)"),
                _ => format!("members.{name} ?? undefined"),
            };
            assignments += &format!("    this.{name} = {value};\n");
        }
    }
    format!(
        "/** A handler's turn, and the event that started it. */
export class Context extends Turn {{
{fields}  readonly #event: HandledEvent;

  /** @internal */
  constructor(verbs: Verbs, event: HandledEvent) {{
    super(verbs);
    this.#event = event;
    const members = event.members();
{assignments}  }}
{getters}{FIXED_MEMBERS}}}

{}",
        narrowed_contexts(table)
    )
}

/// It only describes, for some sorts of context, a member that the class has already.
fn is_second_entry(table: &Table, member: &Member) -> bool {
    let first = table.context.iter().find(|other| other.name == member.name);
    first.is_some_and(|first| first.contexts != member.contexts)
}

fn context_name(sort: &str) -> String {
    format!("{}Context", sort.to_upper_camel_case())
}

fn member_type(member: &Member) -> String {
    let ty = match &member.ty {
        Type::Object => "Record<string, unknown>".into(),
        Type::Schema(name) if name == "Message" || name == "Reaction" => format!("Received{name}"),
        other => type_name(other).into(),
    };
    if member.list { ty + "[]" } else { ty }
}

/// An interface for each sort of context, with the members that it is sure to have, or has in its own way.
fn narrowed_contexts(table: &Table) -> String {
    let (mut code, mut sorts) = (String::new(), Vec::<(&String, Vec<Property>)>::new());
    for sort in table.events.iter().filter_map(|event| event.context.as_ref()) {
        if sorts.iter().any(|(earlier, _)| *earlier == sort) {
            continue;
        }
        let is_declared = |member: &&Member| {
            member.contexts.contains(sort)
                && !member.list
                && (!member.optional || is_second_entry(table, member))
        };
        let members = Vec::from_iter(table.context.iter().filter(is_declared).map(|member| {
            let ty = member_type(member) + if member.optional { " | undefined" } else { "" };
            Property {
                is_required: true,
                ..Property::optional(&format!("readonly {}", member.name), &ty, &member.doc)
            }
        }));
        let parent = sorts.iter().find(|(_, theirs)| theirs.iter().all(|member| members.contains(member)));
        let mut own = members.clone();
        own.retain(|member| parent.is_none_or(|(_, theirs)| !theirs.contains(member)));
        let events = table.events.iter().filter(|event| event.context.as_ref() == Some(sort));
        let doc =
            format!("The context of `{}`.", Vec::from_iter(events.map(|event| &*event.name)).join("`, `"));
        let parent = context_name(parent.map_or("", |(sort, _)| sort));
        code += &interface(&doc, &context_name(sort), Some(&parent), &own);
        sorts.push((sort, members));
    }
    code
}
