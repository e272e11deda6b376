//! The typed client, held against the OpenAPI document.

use bawwab_client::OPERATIONS;

use crate::support::*;

fn schema_name(content: &Value) -> &str {
    let reference = content["content"]["application/json"]["schema"]["$ref"].as_str();
    reference.and_then(|it| it.rsplit('/').next()).unwrap_or_default()
}

#[tokio::test]
async fn each_operation_has_the_path_the_body_and_the_answer_that_the_document_gives_it() {
    let document = World::start().await.stranger().get("/v1/openapi.json").await.ok();
    assert!(OPERATIONS.len() > 100);
    for operation in OPERATIONS {
        let described = &document["paths"][operation.path][operation.method.to_lowercase()];
        let mut responses = described["responses"].as_object().into_iter().flatten();
        let (_, success) =
            responses.find(|(status, _)| status.starts_with('2')).expect(operation.id);
        let answer = operation.answer.replace('<', "_").replace(['>', '(', ')'], "");
        assert_eq!(
            [
                &described.text("operationId"),
                schema_name(&described["requestBody"]),
                schema_name(success)
            ],
            [operation.id, operation.body, &answer],
        );
    }
}
