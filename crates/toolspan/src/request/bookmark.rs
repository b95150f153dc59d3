//! Where a call goes on from an earlier one. No state is kept, so a note gives it to the model to bring back.
//!
//! It rides in `_query`, which strict dialects already allow, as a stage at either end of the expression:
//! `page('$skiptoken=t2') | value[].id | from('120')`.

use super::cursor::Cursor;
use crate::excerpt::Place;
use crate::options::LoopResponses;
use crate::{Tool, limits};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bookmark {
    pub page: PageMark,
    /// Where the text starts in the value, if not at its start.
    pub place: Option<Place>,
}

/// A page that no argument can ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PageMark {
    pub cursor: Cursor,
    /// How many next links lead to it from there. A count cannot be forged into a URL.
    pub links: usize,
}

impl Bookmark {
    /// The bookmark in a `_query`, and the expression that is left. The error is a complaint.
    pub fn split(query: &str) -> Result<(Self, &str), String> {
        let miscopied = |stage: &str| format!("must have `{stage}(…)` just as a note gave it");
        let (mut bookmark, mut expression) = (Self::default(), query.trim());
        if let Some(rest) = expression.strip_prefix("page(") {
            let (page, rest) = PageMark::read(rest).ok_or_else(|| miscopied("page"))?;
            (bookmark.page, expression) = (page, rest.trim_start());
        }
        let last_stage = expression.rsplit_once('|').unwrap_or(("", expression));
        if let Some(argument) = last_stage.1.trim().strip_prefix("from(").and_then(|it| it.strip_suffix(')'))
        {
            bookmark.place = Some(argument.trim_matches('\'').parse().map_err(|_| miscopied("from"))?);
            expression = last_stage.0.trim_end();
        }
        if expression.starts_with("from(") {
            return Err(
                "may have `from(…)` only last; to skip items before a query, use a slice such as [20:]"
                    .into(),
            );
        }
        Ok((bookmark, expression))
    }

    /// The error is a complaint.
    pub fn check(&self, tool: &Tool) -> Result<(), String> {
        let most = PageMark::most_links(tool);
        if *self != Self::default() && !tool.takes_bookmark() {
            Err("cannot go on from an earlier call, since that would repeat a write".to_owned())
        } else if self.page.links > most {
            Err(format!("may pass over at most {most} pages"))
        } else {
            Ok(())
        }
    }

    /// The `_query` that has it around `expression`.
    pub fn around(&self, expression: &str) -> String {
        let page = self.page.is_set().then(|| format!("page('{}')", self.page.written()));
        let place = self.place.as_ref().map(|place| format!("from('{place}')"));
        let expression = Some(expression).filter(|expression| !expression.is_empty());
        [page.as_deref(), expression, place.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" | ")
    }
}

impl PageMark {
    pub fn is_set(&self) -> bool {
        self.links > 0 || !self.cursor.is_empty()
    }

    /// Each costs a request, so a budget that the program has stated holds for them too.
    pub fn most_links(tool: &Tool) -> usize {
        match tool.loop_responses() {
            Some(LoopResponses::Stated(paging)) => paging.max_pages.unwrap_or(limits::PASSED_PAGES),
            _ => limits::PASSED_PAGES,
        }
    }

    /// From what follows `page(`. Also gives what follows the stage.
    fn read(text: &str) -> Option<(Self, &str)> {
        let (written, rest) = text.strip_prefix('\'')?.split_once("')")?;
        let rest = if rest.is_empty() { rest } else { rest.trim_start().strip_prefix('|')? };
        let mut parts: Vec<&str> = written.split_terminator('&').collect();
        let links = parts.pop_if(|last| last.starts_with('+')).map_or(Ok(0), str::parse).ok()?;
        Some((Self { cursor: Cursor::read(parts.into_iter()), links }, rest))
    }

    fn written(&self) -> String {
        let links = (self.links > 0).then(|| format!("+{}", self.links));
        self.cursor.parts().chain(links).collect::<Vec<_>>().join("&")
    }
}
