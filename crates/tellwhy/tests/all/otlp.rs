//! The OTLP specification, over HTTP and gRPC.

use std::io::Write;

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::logs::v1::logs_service_client::LogsServiceClient;
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_client::TraceServiceClient;
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use prost::Message;
use serde_json::json;
use tonic::codec::CompressionEncoding;

use crate::support::{
    Span, Tellwhy, assert_says, attributes, block_on, chat, each, request, span, trace_id,
};

const PROTOBUF: (&str, &str) = ("content-type", "application/x-protobuf");
const JSON: (&str, &str) = ("content-type", "application/json");
const GZIP: (&str, &str) = ("content-encoding", "gzip");

pub fn protobuf(spans: impl IntoIterator<Item = Span>) -> ExportTraceServiceRequest {
    let batch = tellwhy_ingest::decode(
        tellwhy_ingest::Signal::Traces,
        tellwhy_ingest::Encoding::Json,
        request(spans).to_string().as_bytes(),
    );
    Message::decode(&tellwhy_ingest::encode::spans(&batch.unwrap().records.spans)[..]).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn with_a_bad_id() -> ExportTraceServiceRequest {
    let mut request = protobuf([span(1, 1, "good"), span(1, 2, "bad")]);
    request.resource_spans[0].scope_spans[0].spans[1].trace_id = vec![7; 3];
    request
}

#[test]
fn a_reply_is_in_the_encoding_of_its_request() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let bodies = [
        (
            vec![PROTOBUF],
            protobuf([span(1, 1, "a")]).encode_to_vec(),
            "",
        ),
        (
            vec![PROTOBUF, GZIP],
            gzip(&protobuf([span(2, 1, "b")]).encode_to_vec()),
            "",
        ),
        (
            vec![("content-type", "application/json; charset=utf-8")],
            request([span(3, 1, "c")]).to_string().into(),
            "{}",
        ),
        (
            vec![JSON, GZIP],
            gzip(
                request([span(4, 1, "d").field("fromTheFuture", json!([1]))])
                    .to_string()
                    .as_bytes(),
            ),
            "{}",
        ),
        (vec![PROTOBUF], Vec::new(), ""),
        (vec![JSON], "{}".into(), "{}"),
    ];
    for (headers, body, expected) in bodies {
        let reply = server.call("POST", "/v1/traces", &headers, body);
        assert_eq!((reply.status, reply.text().as_str()), (200, expected));
        assert!(
            headers[0]
                .1
                .starts_with(reply.headers["content-type"].to_str().unwrap())
        );
    }
    assert_eq!(
        each(&server.sql("SELECT name FROM spans ORDER BY name"), "name"),
        json!(["a", "b", "c", "d"])
    );
    assert_says(
        &server.get("/metrics").text(),
        "tellwhy_spans_accepted_total 4",
    );
}

#[test]
fn one_bad_span_is_a_partial_success() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let reply = server.call(
        "POST",
        "/v1/traces",
        &[PROTOBUF],
        with_a_bad_id().encode_to_vec(),
    );
    let partial = ExportTraceServiceResponse::decode(&reply.body[..])
        .unwrap()
        .partial_success
        .unwrap();
    assert_eq!((reply.status, partial.rejected_spans), (200, 1));
    assert_says(&partial.error_message, "16 bytes");

    let reply = server.post(
        "/v1/traces",
        &request([
            span(2, 1, "good"),
            span(2, 2, "bad").field("spanId", "xyz".into()),
        ]),
    );
    assert_eq!(
        (
            reply.status,
            &reply.json()["partialSuccess"]["rejectedSpans"]
        ),
        (200, &json!("1"))
    );
    assert_eq!(
        each(&server.sql("SELECT name FROM spans"), "name"),
        json!(["good", "good"])
    );
}

#[test]
fn a_refusal_has_its_status_and_a_reason() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve_with(&["--max-request-mib", "1"]);
    let large = vec![b' '; 2 << 20];
    for (headers, body, status) in [
        (vec![JSON], b"{\"resourceSpans\": [".to_vec(), 400),
        (vec![JSON], b"[]".to_vec(), 400),
        (vec![JSON, GZIP], b"{}".to_vec(), 400),
        (vec![("content-type", "text/plain")], b"{}".to_vec(), 415),
        (vec![JSON, ("content-encoding", "br")], b"{}".to_vec(), 415),
        (vec![JSON], large.clone(), 413),
        (vec![JSON, GZIP], gzip(&large), 413),
    ] {
        let reply = server.call("POST", "/v1/traces", &headers, body);
        assert_eq!(reply.status, status, "{headers:?}");
        assert!(reply.json()["message"].as_str().unwrap().len() > 10);
    }
    let reply = server.call("POST", "/v1/traces", &[PROTOBUF], [0x0a, 0x7f, 1]);
    assert_eq!(
        (
            reply.status,
            tonic_types::Status::decode(&reply.body[..]).unwrap().code
        ),
        (400, 3)
    );
    assert_eq!(
        (
            server.get("/v1/traces").status,
            server.get("/v2/nothing").status,
            server.get("/healthz").status
        ),
        (405, 404, 200)
    );
}

#[test]
fn a_store_that_cannot_write_asks_to_be_tried_again() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    std::fs::write(
        tellwhy.data().join("inbox"),
        "a file where the folder should be",
    )
    .unwrap();
    let reply = server.post("/v1/traces", &request([span(1, 1, "a")]));
    assert_eq!(
        (reply.status, reply.headers["retry-after"].to_str().unwrap()),
        (503, "1")
    );

    std::fs::remove_file(tellwhy.data().join("inbox")).unwrap();
    server.send([span(1, 1, "a")]);
    assert_eq!(server.sql("SELECT count(*) AS n FROM spans")[0]["n"], 1);
}

#[test]
fn grpc_takes_spans_and_logs() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve_with(&["--max-request-mib", "1"]);
    block_on(async {
        let channel = tonic::transport::Endpoint::new(format!("http://{}", server.grpc))
            .unwrap()
            .connect()
            .await
            .unwrap();
        let mut client = TraceServiceClient::new(channel.clone());
        assert_eq!(
            client
                .export(protobuf([span(2, 1, "plain")]))
                .await
                .unwrap()
                .into_inner()
                .partial_success,
            None
        );
        assert_eq!(
            client
                .export(with_a_bad_id())
                .await
                .unwrap()
                .into_inner()
                .partial_success
                .unwrap()
                .rejected_spans,
            1
        );
        let mut client = client.send_compressed(CompressionEncoding::Gzip);
        client
            .export(protobuf([span(3, 1, "zipped")]))
            .await
            .unwrap();
        let large = protobuf([span(4, 1, "large").with(json!({ "text": "x".repeat(2 << 20) }))]);
        assert_eq!(
            client.export(large).await.unwrap_err().code(),
            tonic::Code::ResourceExhausted
        );
        LogsServiceClient::new(channel)
            .export(ExportLogsServiceRequest::default())
            .await
            .unwrap();
    });
    assert_eq!(
        each(&server.sql("SELECT name FROM spans ORDER BY name"), "name"),
        json!(["good", "plain", "zipped"])
    );
}

#[test]
fn messages_in_logs_join_their_span_whichever_comes_first() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let logs = |trace| {
        let body = json!({ "kvlistValue": { "values": attributes(json!({ "content": "Is it raining?" })) } });
        let record = json!({ "traceId": trace_id(trace), "spanId": "0000000000000001", "eventName": "gen_ai.user.message", "body": body });
        json!({ "resourceLogs": [{ "scopeLogs": [{ "logRecords": [record] }] }] })
    };
    server.send([chat(1, 1, 10, 1)]);
    assert_eq!(server.post("/v1/logs", &logs(2)).status, 200);
    assert_eq!(
        each(&server.sql("SELECT prompt_hash FROM spans"), "prompt_hash"),
        json!([null])
    );
    server.post("/v1/logs", &logs(1));
    server.send([chat(2, 1, 10, 1)]);
    for trace in [1, 2] {
        assert_eq!(
            tellwhy.trace(trace)["spans"][0]["input"][0]["text"],
            "Is it raining?"
        );
    }
}

#[test]
fn what_libraries_send_beside_spans_is_answered() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    assert_eq!(
        server.call("POST", "/v1/metrics", &[PROTOBUF], []).status,
        200
    );
    assert_eq!(
        server
            .post(
                "/api/public/otel/v1/traces",
                &request([span(2, 1, "from Langfuse")])
            )
            .status,
        200
    );

    let trace = u128::from_str_radix(&trace_id(1), 16).unwrap();
    let address = server
        .post(
            &format!("/v2/traces/{trace}/spans/1/images"),
            &json!({ "image_name": "message_0_content_1.png" }),
        )
        .json();
    let url = address["url"].as_str().unwrap();
    assert_eq!(
        server
            .post(
                url.strip_prefix(&server.url).unwrap(),
                &json!({ "image_data": "iVBORw0KGgo=" })
            )
            .status,
        200
    );
    let messages =
        json!([{ "role": "user", "parts": [{ "type": "uri", "modality": "image", "uri": url }] }]);
    server.send([chat(1, 1, 10, 1).with(json!({ "gen_ai.input.messages": messages.to_string() }))]);
    assert_eq!(
        tellwhy.trace(1)["spans"][0]["input"][0]["blocks"][0]["text"],
        "iVBORw0KGgo="
    );
}

#[test]
fn zstd_is_taken_over_http_and_grpc() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let body = zstd::encode_all(&protobuf([span(1, 1, "a")]).encode_to_vec()[..], 1).unwrap();
    assert_eq!(
        server
            .call(
                "POST",
                "/v1/traces",
                &[PROTOBUF, ("content-encoding", "zstd")],
                body
            )
            .status,
        200
    );
    let message = zstd::encode_all(&protobuf([span(2, 1, "b")]).encode_to_vec()[..], 1).unwrap();
    let frame = [&[1][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    let client = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .http2_prior_knowledge()
        .build()
        .unwrap();
    let export = client.post(format!(
        "http://{}/opentelemetry.proto.collector.trace.v1.TraceService/Export",
        server.grpc
    ));
    let export = export
        .header("content-type", "application/grpc")
        .header("grpc-encoding", "zstd")
        .body(frame);
    block_on(async { export.send().await?.bytes().await }).unwrap();
    assert_eq!(
        each(&server.sql("SELECT name FROM spans ORDER BY name"), "name"),
        json!(["a", "b"])
    );
}

#[test]
fn a_span_with_a_malformed_parent_id_is_kept() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let parents = [trace_id(1), "xyz".into(), "0102".into()];
    server.send(
        (2..)
            .zip(parents)
            .map(|(id, parent)| chat(1, id, 1000, 100).field("parentSpanId", parent.into())),
    );
    let mut binary = protobuf([chat(1, 5, 1000, 100)]);
    binary.resource_spans[0].scope_spans[0].spans[0].parent_span_id = vec![7; 16];
    assert!(
        server
            .call("POST", "/v1/traces", &[PROTOBUF], binary.encode_to_vec())
            .body
            .is_empty()
    );

    let trace = tellwhy.trace(1);
    assert_eq!(
        (&trace["span_count"], &trace["cost_usd"]),
        (&json!(4), &json!("0.00084"))
    );
    each(&trace["spans"], "problems")
        .as_array()
        .unwrap()
        .iter()
        .for_each(|noted| assert_says(&noted.to_string(), "parent"));
}
