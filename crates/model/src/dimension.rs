//! The names by which traces are filtered, grouped and billed.

use std::collections::BTreeMap;

use crate::macros::named_enum;

named_enum! {
    Dimension {
        Service = "service",
        Release = "release",
        Environment = "environment",
        Tenant = "tenant",
        UserId = "user_id",
        SessionId = "session_id",
        Feature = "feature",
        Intent = "intent",
        Template = "template",
        TemplateVersion = "template_version",
        RetrieverVersion = "retriever_version",
    }
}

pub type Dimensions = BTreeMap<Dimension, String>;
