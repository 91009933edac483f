//! Someone who calls the API with a key, or as a browser does.

use serde_json::{Value as Json, json};

use super::{Reply, Server, Tellwhy};

pub const PASSWORD: &str = "a long enough password";

/// The headers that say who they are.
#[derive(Clone, Default, PartialEq)]
pub struct Visitor(pub Vec<(&'static str, String)>);

impl Visitor {
    pub fn with_key(key: &str) -> Self {
        Self(vec![("authorization", format!("Bearer {key}"))])
    }

    #[track_caller]
    pub fn signed_in_by(reply: &Reply) -> Self {
        assert_eq!(reply.status, 200, "{}", reply.text());
        let cookie = reply.headers["set-cookie"]
            .to_str()
            .unwrap()
            .split(';')
            .next();
        Self(vec![
            ("cookie", cookie.unwrap().into()),
            ("x-tellwhy-csrf", "1".into()),
        ])
    }

    pub fn and(&self, name: &'static str, value: &str) -> Self {
        Self([&self.0[..], &[(name, value.into())]].concat())
    }

    pub fn call(&self, server: &Server, method: &str, path: &str, body: &str) -> Reply {
        let own = self.0.iter().map(|(name, value)| (*name, value.as_str()));
        let headers: Vec<_> = own.chain([("content-type", "application/json")]).collect();
        server.call(method, path, &headers, body)
    }

    /// `route` is like `GET /traces`.
    pub fn ask(&self, server: &Server, route: &str, body: Json) -> Reply {
        let (method, path) = route.split_once(' ').unwrap();
        self.call(server, method, &format!("/api/v1{path}"), &body.to_string())
    }

    #[track_caller]
    pub fn ok(&self, server: &Server, route: &str, body: Json) -> Json {
        let reply = self.ask(server, route, body);
        assert_eq!(reply.status, 200, "{route}: {}", reply.text());
        reply.json()
    }

    pub fn status(&self, server: &Server, route: &str) -> u16 {
        self.ask(server, route, json!({})).status
    }
}

impl Tellwhy {
    /// The token of a link for NAME@example.com.
    pub fn invite(&self, name: &str, flags: &str) -> String {
        let email = format!("{name}@example.com");
        let link =
            self.json(&[vec!["people", "invite", &email], flags.split(' ').collect()].concat());
        link["path"].as_str().unwrap().replace("/join#", "")
    }

    pub fn person(&self, server: &Server, name: &str, flags: &str) -> Visitor {
        let acceptance =
            json!({ "token": self.invite(name, flags), "name": name, "password": PASSWORD });
        Visitor::signed_in_by(&server.post("/api/v1/join", &acceptance))
    }
}
