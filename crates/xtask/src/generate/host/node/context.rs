//! An agent's handlers, and the contexts that they are given.

use heck::ToUpperCamelCase;

use super::syntax::{Property, check, comment, interface, method, type_name};
use crate::generate::host::table::{Member, Table, Type};

const FIXED_MEMBERS: &str = r#"
  /** Aborts when the user's Stop, a newer message, the deadline or a forced close cuts the turn off. Pass it to slow calls. */
  get signal(): AbortSignal {
    return this.#event.signal;
  }

  /** The history's messages as a language model takes them. The one being delivered is there once, last. */
  llmMessages(): LlmMessage[] {
    return this.#event.llmMessages();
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
        let context = event.context.as_ref().map(|sort| format!("<{}>", context_name(sort)));
        Property::optional(&event.name, &format!("Handler{}", context.unwrap_or_default()), &event.doc)
    });
    let on_error = Property::optional(
        "onError",
        "((error: unknown, ctx: Context) => Answer | typeof SUPPRESS | PromiseLike<Answer | typeof SUPPRESS>)",
        "Another handler threw `error`, or an effect that it queued failed. Return content to show in place of \
         Novu's notice, {@link SUPPRESS} to show nothing, or nothing to let the notice through.",
    );
    let handlers = Vec::from_iter(handlers.chain([on_error]).map(|handler| handler.checked_as("a function")));
    let doc = "An agent's handlers. An event with no handler is acknowledged, and answered with nothing.";
    interface(doc, "Handlers", None, &handlers) + &check("HANDLERS", "Handlers", &handlers)
}

pub fn contexts(table: &Table) -> String {
    let (mut fields, mut assignments, mut getters) = (String::new(), String::new(), String::new());
    for member in &table.context {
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

/// An interface for each sort of context, with the members that it is sure to have.
fn narrowed_contexts(table: &Table) -> String {
    let (mut code, mut sorts) = (String::new(), Vec::<(&String, Vec<Property>)>::new());
    for sort in table.events.iter().filter_map(|event| event.context.as_ref()) {
        if sorts.iter().any(|(earlier, _)| *earlier == sort) {
            continue;
        }
        let sure = table
            .context
            .iter()
            .filter(|member| !member.optional && !member.list && member.contexts.contains(sort));
        let members = Vec::from_iter(sure.map(|member| Property {
            is_required: true,
            ..Property::optional(&format!("readonly {}", member.name), &member_type(member), &member.doc)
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
