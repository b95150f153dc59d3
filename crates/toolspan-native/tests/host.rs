//! The host against real servers on loopback. tests/faults has the table that every host runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::HeaderMap;
use axum::routing::{any, post};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Notify;
use toolspan::catalog::Change;
use toolspan::{CallOptions, Language, Options, Outcome, Source};
use toolspan_native::{Catalog, Host, Toolset, source};

const SPEC: &str = "
    openapi: 3.1.0
    paths: {/me: {get: {operationId: me}}, /notes: {post: {operationId: add}}}";

/// Serves `routes`, and answers anything else with its `Authorization`, in capitals so that it is not scrubbed.
async fn serve(routes: Router) -> String {
    let echo = any(async |headers: HeaderMap| {
        headers
            .get("authorization")
            .map_or("nobody".to_owned(), |value| value.to_str().unwrap().to_uppercase())
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes.fallback(echo)).await });
    url
}

async fn load(host: &Host, options: Value) -> Toolset {
    let options = Language::Rust.options(&options.to_string()).unwrap();
    host.load(Source::Text(SPEC.to_owned()), options).await.unwrap()
}

fn oauth_options(url: &str) -> Value {
    json!({"base_url": url, "auth": {"client_id": "c", "refresh_token": "first-token", "token_url": format!("{url}/token")}})
}

const GRANT: &str =
    r#"{"access_token": "access-token", "refresh_token": "second-token", "expires_in": 3600}"#;

#[tokio::test]
async fn a_write_waits_for_its_approver() {
    let options = json!({"base_url": serve(Router::new()).await});
    let unattended = load(&Host::new(), options.clone()).await;
    assert_eq!(unattended.call("add", "{}").await.unwrap().outcome, Outcome::NeedsApproval);
    let approved = CallOptions { approved: Some(true), ..CallOptions::default() };
    assert_eq!(unattended.call_with("add", "{}", &approved).await.unwrap().outcome, Outcome::Ok);

    for (answer, outcome) in [(true, Outcome::Ok), (false, Outcome::Denied)] {
        let host =
            Host::new().with_approver(move |proposal| async move { Some(answer && proposal.tool == "add") });
        assert_eq!(load(&host, options.clone()).await.call("add", "{}").await.unwrap().outcome, outcome);
    }
}

#[tokio::test]
async fn a_cancelled_call_finishes_its_refresh_and_sends_nothing_more() {
    let (arrived, released) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
    let writes = Arc::new(AtomicUsize::new(0));
    let token_route = {
        let (arrived, released) = (arrived.clone(), released.clone());
        post(move || async move {
            arrived.notify_one();
            released.notified().await;
            GRANT
        })
    };
    let write_route = {
        let writes = writes.clone();
        post(move || async move { writes.fetch_add(1, Ordering::Relaxed).to_string() })
    };
    let url = serve(Router::new().route("/token", token_route).route("/notes", write_route)).await;
    let kept = Arc::new(Mutex::new(Vec::new()));
    let keeper = kept.clone();
    let host = Host::new().with_approver(async |_| Some(true)).on_refresh_token(move |token| {
        keeper.lock().push(token);
        async { Ok(()) }
    });
    let tools = load(&host, oauth_options(&url)).await;

    tokio::select! {
        _ = tools.call("add", "{}") => panic!("the token has not been given yet"),
        () = arrived.notified() => released.notify_one(),
    }
    host.shutdown().await;
    assert_eq!(*kept.lock(), ["second-token"]);
    assert_eq!(writes.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_token_that_could_not_be_kept_is_offered_again_at_shutdown() {
    let url = serve(Router::new().route("/token", post(async || GRANT))).await;
    let (offers, warnings) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(String::new())));
    let (counter, heard) = (offers.clone(), warnings.clone());
    let host = Host::new().with_warnings(move |warning| heard.lock().push_str(warning)).on_refresh_token(
        move |_| {
            let is_first = counter.fetch_add(1, Ordering::Relaxed) == 0;
            async move { if is_first { Err("the database is down".to_owned()) } else { Ok(()) } }
        },
    );

    let result = load(&host, oauth_options(&url)).await.call("me", "{}").await.unwrap();
    assert_eq!(result.text, "BEARER ACCESS-TOKEN");
    host.shutdown().await;
    assert_eq!(offers.load(Ordering::Relaxed), 2);
    assert!(warnings.lock().contains("the database is down"));
}

#[tokio::test]
async fn a_toolset_that_is_loaded_again_keeps_its_token() {
    let refreshes = Arc::new(AtomicUsize::new(0));
    let counter = refreshes.clone();
    let token_route = post(move || async move {
        counter.fetch_add(1, Ordering::Relaxed);
        GRANT
    });
    let url = serve(Router::new().route("/token", token_route)).await;
    let host = Host::new().on_refresh_token(async |_| Ok(()));
    for _ in 0..2 {
        assert_eq!(
            load(&host, oauth_options(&url)).await.call("me", "{}").await.unwrap().outcome,
            Outcome::Ok
        );
    }
    assert_eq!(refreshes.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_catalog_sees_what_another_has_saved_and_finds_secrets_from_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (path, spec) = (folder.path().join("toolspan.json"), folder.path().join("spec.yaml"));
    std::fs::write(&spec, SPEC).unwrap();
    std::fs::write(folder.path().join("token.txt"), "from-the-file\n").unwrap();
    let reader = Catalog::open(&Host::new(), &path, Language::Rust, None).unwrap();
    assert!(reader.toolset(&Options::default()).unwrap().tools().is_empty());

    let settings = json!({"base_url": serve(Router::new()).await, "credential": {"token": "file:token.txt"}});
    let writer = Catalog::open(&Host::new(), &path, Language::Rust, None).unwrap();
    let spec = Some(source(spec.to_str().unwrap()));
    let change =
        Change::AddProvider { name: "shop".to_owned(), settings, spec, review: None, tools: Vec::new() };
    writer.save(vec![change]).await.unwrap();
    let tools = reader.toolset(&Options::default()).unwrap();
    assert_eq!(tools.call("me", "{}").await.unwrap().text, "BEARER FROM-THE-FILE");

    let host = Host::new().with_resolver(async |_| Ok(Some("from-the-resolver".to_owned())));
    let tools =
        Catalog::open(&host, &path, Language::Rust, None).unwrap().toolset(&Options::default()).unwrap();
    assert_eq!(tools.call("me", "{}").await.unwrap().text, "BEARER FROM-THE-RESOLVER");

    std::fs::write(&path, "{").unwrap();
    assert!(reader.current().is_err());
    assert_eq!(reader.last_good().toolset(&Options::default()).unwrap().tools().len(), 2);
}
