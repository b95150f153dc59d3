//! The names and descriptions of tools, and the names of their arguments.

use insta::assert_snapshot;
use serde_json::{Value, json};
use toolspan::{ErrorKind, Toolset};

use crate::support::{names, parse, refusal, spec};

fn with_ids(ids: &[&str]) -> Value {
    spec(
        ids.iter()
            .enumerate()
            .map(|(at, id)| (format!("/p{at}"), json!({ "get": { "operationId": id } })))
            .collect(),
    )
}

#[test]
fn names_are_kept_or_made_legal_and_unique() {
    let long = format!("{}Tail", "listAllOfThe".repeat(5) + "Word");
    let ids = [
        "get-pet",
        "issues/list",
        "issues_list",
        "2fa",
        "list",
        "list",
        "list_2",
        &long,
        "获取用户",
        "List all pets",
    ];
    let tools = parse(&with_ids(&ids), json!({}));
    assert_eq!(
        names(&tools),
        [
            "get-pet",
            "issues_list_2",
            "issues_list",
            "_2fa",
            "list",
            "list_3",
            "list_2",
            &long[..64],
            "get_p8",
            "List_all_pets"
        ]
    );
    assert_eq!([8, 9, 0].map(|at| tools.tools()[at].description()), ["获取用户", "List all pets", "GET /p0"]);
}

#[test]
fn the_rename_rule_is_applied_from_left_to_right() {
    for (rule, name) in [
        ("capitalize", "ListUser_v2Items"),
        ("pascal", "ListUserV2Items"),
        ("snake, UPPER", "LIST_USER_V2_ITEMS"),
        ("kebab", "list-user-v2-items"),
        ("pascal,camel", "listUserV2Items"),
        ("title", "List_User_V2_Items"),
        ("lower", "listuser_v2items"),
        ("s/s/z/", "liztUser_v2Items"),
        ("s/S/z/gi", "liztUzer_v2Itemz"),
        (r"s/(\w{2,4})User.*/\1_x/,upper", "LIST_X"),
        (r"s/_/\//,s/\/v[0-9]/$0/", "listUser_0Items"),
        (r"s/(?<=User)_v\d//", "listUserItems"),
        ("s/.*//", "listUser_v2Items"),
    ] {
        assert_eq!(
            names(&parse(&with_ids(&["listUser_v2Items"]), json!({ "names": rule }))),
            [name],
            "{rule}"
        );
    }
    let path = "/dashboard/profile/v1/external/users/{user_id}/dashboard/profile";
    let tools = parse(
        &spec(json!({ path: { "get": {} } })),
        json!({ "names": r"s/^(.*?)_v[0-9]+.*$/\1/i,pascal", "prefix": "my api" }),
    );
    assert_eq!(names(&tools), ["my_api_GetDashboardProfile"]);
}

#[test]
fn a_bad_rule_names_its_place_and_cause() {
    let mut messages = Vec::new();
    for rule in ["snake,pascl", "s/(/x/", "s/a/b", "s/a/b/x", r"s/(a)/\2/", r"s/(\w{999}){999}//"] {
        messages.push(refusal(&with_ids(&["a"]), json!({ "names": rule })));
    }
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn one_tool_can_be_given_a_name_and_a_description() {
    let own = json!({ "a": { "name": "first", "description": "Mine." }, "get /p1": { "name": "second" } });
    let tools = parse(&with_ids(&["a", "b", "c"]), json!({ "prefix": "x", "tools": own }));
    assert_eq!((names(&tools), tools.tools()[0].description()), (vec!["first", "second", "x_c"], "Mine."));
    for (own, cause) in [
        (json!({ "list_pet": {} }), "did you mean `list_pets`"),
        (json!({ "b": { "name": "list_pets" } }), "to two tools"),
        (json!({ "b": { "name": "my tool" } }), "`my_tool` would be"),
    ] {
        assert!(refusal(&with_ids(&["list_pets", "b"]), json!({ "tools": own })).contains(cause), "{cause}");
    }
}

#[test]
fn combining_refuses_a_clash_and_suggests_a_prefix() {
    let load = |prefix: Value| parse(&with_ids(&["list"]), json!({ "prefix": prefix }));
    let error = Toolset::combine([&load(Value::Null), &load(Value::Null)]).unwrap_err();
    assert!(error.kind() == ErrorKind::NameClash && error.message().contains("`prefix`"));
    let both = Toolset::combine([&load("a".into()), &load("b".into())]).unwrap();
    assert_eq!((names(&both), both.part_of("b_list")), (vec!["a_list", "b_list"], Some(1)));
}

#[test]
fn argument_names_are_legal_and_a_clash_gets_its_location() {
    let keys = ["$top", "top", "page[size]", "Sent<", "Sent>", "1st", "名前", "a-b", "a.b", "a b"];
    let in_query = keys.map(|name| json!({ "name": name, "in": "query" }));
    let parameters: Vec<Value> =
        in_query.into_iter().chain([json!({ "name": "top", "in": "header" })]).collect();
    let tools = parse(&spec(json!({ "/a": { "get": { "parameters": parameters } } })), json!({}));
    let given: Vec<String> = tools.tools()[0].arguments().into_iter().map(|argument| argument.name).collect();
    assert_eq!(
        given,
        [
            "top_query",
            "top",
            "page_size",
            "Sent_lt",
            "Sent_gt",
            "_1st",
            "argument",
            "a_b",
            "a_b_query",
            "a_b_2",
            "top_header"
        ]
    );
    assert!(tools.tools()[0].input_schema().contains("The API calls it 名前."));
}

#[test]
fn reads_that_plainly_destroy_need_approval() {
    for (path, summary, is_write) in [
        ("/auth.revoke", "", true),
        ("/keys/{id}/delete", "", true),
        ("/deleteUser", "", true),
        ("/#Action=DeleteQueue", "", true),
        ("/session", "Terminates the session", true),
        ("/keys/deleted", "", false),
        ("/delete_requests", "List the requests to delete data", false),
        ("/password/reset", "Get the state of a reset", false),
        ("/presets", "", false),
    ] {
        let tools = parse(&spec(json!({ path: { "get": { "summary": summary } } })), json!({}));
        assert_eq!(tools.tools()[0].requires_approval(), is_write, "{path}");
    }
}

#[test]
fn reads_that_plainly_act_need_approval() {
    for (path, id, summary, is_write) in [
        ("/#Action=RunInstances", "GET_RunInstances", "", true),
        ("/#Action=PromoteReadReplica", "", "", true),
        ("/machines", "RunInstances", "", true),
        ("/pods/{name}/exec", "connectGetPodExec", "", true),
        ("/files.share", "files_share", "Share a file", true),
        ("/files/{id}/share", "", "", true),
        ("/api?action=send", "", "", true),
        ("/sendMessage", "", "", true),
        ("/views.update", "", "Updates a view", true),
        ("/#Action=DescribeRuns", "GET_DescribeRuns", "", false),
        ("/#Action=BatchGetItems", "", "", false),
        ("/block/{hash}", "block", "Block by hash", false),
        ("/runs", "", "", false),
        ("/runs", "runs", "Runs of a workflow", false),
        ("/run/{id}", "", "", false),
        ("/run-history", "", "", false),
        ("/shares", "", "", false),
        ("/files/{id}/share", "getShare", "", false),
        ("/executions", "", "", false),
        ("/exec/{id}/json", "ExecInspect", "", false),
        ("/account/transfer", "", "Network use", false),
        ("/reports/{id}/run", "runReport", "Runs a report", false),
        ("/sort?direction=add", "", "", false),
        ("/plugins/importErrors", "import_errors", "Import Errors", false),
        ("/open-orders", "open_orders", "Open Orders", false),
        ("/merge_requests", "merge_requests", "Merge Requests", false),
        ("/purchase-orders", "purchaseOrders", "", false),
        ("/stops/{id}/arrivals", "stop_arrivals", "Stop Arrivals", false),
        ("/run/{id}/artifacts", "run_artifacts", "Run Artifacts", false),
        ("/sync/status", "sync_status", "", false),
        ("/block/{h}", "block", "Block", false),
        ("/add-ons", "add_ons", "Add Ons", false),
        ("/sms", "", "Send an SMS", true),
        ("/sms", "sms_sms_get", "Send an SMS", true),
        ("/stop-server", "stop_server", "Stop Server", true),
        ("/stop-instances", "stopInstances", "Stop instances", true),
        ("/transfer-funds", "transferFunds", "Transfer funds", true),
        ("/close-account", "closeAccount", "Close account", true),
        ("/users/{id}/block", "block_user", "Block User", true),
        ("/import-contacts", "", "Import the contacts", true),
        ("/copyPad", "copyPad", "", true),
        ("/albums/{id}/archive", "", "Create a ZIP archive", false),
        ("/similar", "", "Send a word to receive its like", false),
        ("/transfer/{id}", "transferById", "Transfer", false),
        ("/addOns/{id}", "", "Add-on by id", false),
        ("/pause/{id}", "pause", "Pause", true),
        ("/sync", "sync", "Sync", true),
        ("/pods/{name}/attach", "connectCoreV1GetNamespacedPodAttach", "", true),
        ("/pods/{name}/portforward", "connectCoreV1GetNamespacedPodPortforward", "", true),
    ] {
        let operation = json!({ "operationId": id, "summary": summary });
        let tools = parse(&spec(json!({ path: { "get": operation } })), json!({}));
        assert_eq!(tools.tools()[0].requires_approval(), is_write, "{path} {id}");
    }
}
