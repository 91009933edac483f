//! Files of items, as people save them.

use serde_json::{Value as Json, json};
use tellwhy_experiments::read_items;

fn read(file: impl AsRef<[u8]>) -> Json {
    let items = read_items(file.as_ref()).unwrap().0.into_iter();
    items
        .map(|item| json!([item.text.input, item.text.expected, item.text.variables]))
        .collect()
}

#[test]
fn each_way_to_save_a_file_gives_the_same_items() {
    let expected =
        json!([["Où, when?", "007", { "plan": "pro" }], ["Two\nlines", "1,50", { "plan": "" }]]);
    let clean = "input,expected,plan\n\"Où, when?\",007,pro\n\"Two\nlines\",\"1,50\",\n";
    let utf_16: Vec<_> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf_16), expected);
    for file in [
        clean,
        &format!("```csv\n{clean}```\n"),
        &format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        &format!("Our test cases,,\n\n{clean},,\n\n"),
        "sep=;\nInput;Expected Output;Plan\nOù, when?;007;pro\n\n\"Two\nlines\";1,50;\n",
        "PLAN\tquestion\tanswer\npro\tOù, when?\t007\n\t\"Two\nlines\"\t1,50",
        "{\"input\": \"Où, when?\", \"expected\": \"007\", \"plan\": \"pro\"}\r\n\r\n{\"Input\": \"Two\\nlines\", \"expectedOutput\": \"1,50\", \"plan\": \"\"}",
        "\u{feff}[{\"input\": \"Où, when?\", \"expected\": \"007\", \"variables\": {\"plan\": \"pro\"}},\n {\"input\": \"Two\\nlines\", \"expected\": \"1,50\", \"plan\": \"\"}]",
    ] {
        assert_eq!(read(file), expected, "{file}");
    }
    assert_eq!(
        read("input\nFirst, a comma; then this\n")[0][0],
        "First, a comma; then this"
    );
}

#[test]
fn nothing_is_dropped_without_a_word() {
    let (items, left_out) = read_items(b"input,version\nWhat?,7\nTotal,42").unwrap();
    assert_eq!(json!(items[0].text.variables), json!({ "version": "7" }));
    assert!(
        items.len() == 1
            && left_out
                .unwrap()
                .starts_with("Line 3 was taken for a total")
    );
}

#[test]
fn a_file_that_is_at_fault_gives_no_item_and_names_the_line() {
    for (file, expected) in [
        (
            &b"input,expected\na,b\nWhen, and where?,c\n"[..],
            "line 3: it has more cells",
        ),
        (b"input,expected\na,b\n\"open,c\nd,e\n", "line 3"),
        (b"input,expected\n,b\n", "line 2: it has no `input`"),
        (b"a,b\nc,d\n", "no line names the columns"),
        (b"input,input\na,b\n", "two columns"),
        (b"input,expected\n", "no items"),
        (b"input\nO\xf9?\n", "UTF-8"),
        (b"{\"input\": \"a\"}\n{\"input\": \n", "line 3"),
        (b"{\"input\": \"a\"}\n{\"expected\": \"b\"}\n", "item 2"),
        (
            b"{\"input\": \"a\", \"images\": [\"/etc/passwd\"]}",
            "`images`",
        ),
    ] {
        let fault = read_items(file).unwrap_err();
        assert!(fault.contains(expected), "{expected}: {fault}");
    }
}
