//! The rules and the data types, judged by the conformance cases and the OpenAPI document.

mod advice;
mod arbitrary;
mod chat;
mod conformance;
mod limits;
mod markdown;
mod meaning;
mod rules;
mod schemas;
mod support;
mod typed;
