//! What the verbs in the name and summary of an operation say that it does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Reading,
    Destroying,
    /// It acts, and is hardly ever a noun.
    Acting,
    /// Alone it acts, but it also starts nouns, as in `run-history` and `share_links`.
    ActingAlone,
    /// As often a noun, such as "transfer".
    Ambiguous,
}

impl Verb {
    /// `word` is in lower case.
    pub fn of(word: &str) -> Option<Self> {
        Some(match word {
            "get" | "list" | "read" | "fetch" | "find" | "search" | "retrieve" | "show" | "check"
            | "describe" | "view" | "return" | "query" | "lookup" | "inspect" | "download" | "count"
            | "select" | "validate" | "estimate" | "simulate" | "preview" | "decode" => Self::Reading,
            "delete" | "remove" | "revoke" | "destroy" | "purge" | "erase" | "wipe" | "uninstall"
            | "terminate" | "kill" | "cancel" | "reset" | "logout" | "signout" | "deactivate" | "disable"
            | "unsubscribe" | "deregister" | "shutdown" | "reboot" => Self::Destroying,
            "create" | "add" | "insert" | "modify" | "send" | "resend" | "submit" | "execute" | "restart"
            | "activate" | "enable" | "approve" | "reject" | "assign" | "unassign" | "rename" | "detach"
            | "unshare" | "unlock" | "unfollow" | "unpublish" | "toggle" | "rotate" | "flush"
            | "portforward" => Self::Acting,
            "run" | "exec" | "start" | "stop" | "share" | "attach" | "pause" | "resume" | "publish"
            | "launch" | "restore" | "subscribe" | "set" | "save" | "clear" | "suspend" | "retry" => {
                Self::ActingAlone
            }
            "update" | "put" | "change" | "transfer" | "pay" | "refund" | "trigger" | "invite" | "join"
            | "leave" | "move" | "copy" | "clone" | "follow" | "mark" | "lock" | "upload" | "import"
            | "install" | "deploy" | "register" | "confirm" | "accept" | "close" | "ban" | "block"
            | "merge" | "sync" | "refresh" | "open" | "push" | "post" | "purchase" => Self::Ambiguous,
            _ => return None,
        })
    }

    /// Also in the third person, as a summary has it.
    pub fn of_inflected(word: &str) -> Option<Self> {
        [Some(word), word.strip_suffix('s'), word.strip_suffix("es")].into_iter().flatten().find_map(Self::of)
    }
}
