//! What APIs call the arguments that pick a page, in lower case, with letters and digits alone.

/// Arguments whose APIs end a list by leaving the next token out: Google's, Amazon's, Azure's and Kubernetes'.
pub(crate) const TOKEN_ARGUMENTS: &[&str] = &[
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "continuationtoken",
    "continuation",
    "paginationtoken",
    "continue",
    "skiptoken",
    "pagekey",
    "exclusivestartkey",
    "marker",
];
pub(crate) const CURSOR_ARGUMENTS: &[&str] =
    &["cursor", "startcursor", "nextcursor", "pagecursor", "pageafter", "startingafter"];
/// These may take a cursor too, but often mean something else.
pub(crate) const VAGUE_CURSOR_ARGUMENTS: &[&str] = &["after", "next", "page", "offset", "start"];
pub(crate) const AFTER_ID_ARGUMENTS: &[&str] = &["startingafter", "afterid", "after"];
pub(crate) const BEFORE_ID_ARGUMENTS: &[&str] = &["endingbefore", "before", "beforeid"];
pub(crate) const OFFSET_ARGUMENTS: &[&str] =
    &["offset", "startat", "skip", "skipcount", "startindex", "pageoffset", "start"];
pub(crate) const PAGE_ARGUMENTS: &[&str] = &["page", "pagenumber", "pagenum", "pageno", "pageindex"];
pub(crate) const SIZE_ARGUMENTS: &[&str] = &[
    "limit",
    "perpage",
    "pagesize",
    "maxresults",
    "pagelimit",
    "maxitems",
    "top",
    "count",
    "size",
    "take",
    "rows",
    "first",
];
