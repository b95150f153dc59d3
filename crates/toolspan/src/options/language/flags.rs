//! The command's flags, by which its messages name options. Its tests hold that each of these exists.

/// Each stands for the option of the same name, in snake_case.
const ALIKE: &str = "--operations --tags --paths --methods --exclude-operations --exclude-tags --exclude-paths \
    --exclude-methods --agent --names --prefix --detail --from-context --tools --base-url --server --allowed-origins \
    --keep-slashes --verify-ssl --timeout --retries --max-result-chars --require-approval --loop-responses --context \
    --auth --token --username --password --client-id --client-secret --refresh-token --token-url \
    --grant --client-auth --authorization-url --device-authorization-url --refresh-url --redirect-uri \
    --client-cert --access-key-id --secret-access-key --session-token --region --service --private-key \
    --credential --icon --method --url --body --fields --require-scopes --unpin --queries --files --per-user";

pub(super) fn of_option(key: &str) -> Option<&'static str> {
    match key {
        "overlays" => Some("--overlay"),
        "require_claims" => Some("--require-claim"),
        "pins" => Some("--pin"),
        "server_variables" => Some("--server-variable"),
        "headers" => Some("--header"),
        "issuer" => Some("--oauth-issuer"),
        "value" => Some("--api-key"),
        "claims" => Some("--jwt-claim"),
        "parameters" => Some("--param"),
        _ => {
            let flag = format!("--{}", key.replace('_', "-"));
            ALIKE.split(' ').find(|known| *known == flag)
        }
    }
}
