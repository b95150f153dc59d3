//! A model's response, run against a shop that is a table of answers.

mod formats;
mod order;
mod support;
