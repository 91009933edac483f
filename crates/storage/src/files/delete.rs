//! Deletes from S3. `object_store` sends every delete as a bulk request, which Google Cloud Storage
//! and some other services that speak S3 do not have.

use std::sync::OnceLock;
use std::time::Duration;

use object_store::aws::AmazonS3;
use object_store::client::{
    HttpClient, HttpConnector, HttpRequest, HttpRequestBody, ReqwestConnector,
};
use object_store::path::Path;
use object_store::signer::Signer;
use object_store::{ClientOptions, Error, ObjectStoreExt, Result};

const SIGNED_FOR: Duration = Duration::from_secs(300);

pub(super) struct Deleter {
    s3: AmazonS3,
    prefix: Path,
    /// Set once a plain delete has done what a bulk one could not.
    plain: OnceLock<HttpClient>,
}

impl Deleter {
    pub(super) fn new(s3: AmazonS3, prefix: Path) -> Self {
        Self {
            s3,
            prefix,
            plain: OnceLock::new(),
        }
    }

    pub(super) async fn delete(&self, file: &Path) -> Result<()> {
        let path = self.prefix.parts().chain(file.parts()).collect();
        if let Some(client) = self.plain.get() {
            return self.delete_plainly(client, &path).await;
        }
        if self.s3.delete(&path).await.is_err() {
            let client =
                ReqwestConnector::default().connect(&ClientOptions::new().with_allow_http(true))?;
            self.delete_plainly(&client, &path).await?;
            _ = self.plain.set(client);
        }
        Ok(())
    }

    async fn delete_plainly(&self, client: &HttpClient, path: &Path) -> Result<()> {
        // The signed address is a credential, so no error may quote it.
        let failed = |cause: String| Error::Generic {
            store: "S3",
            source: format!("{path} could not be deleted: {cause}").into(),
        };
        let mut request = HttpRequest::new(HttpRequestBody::empty());
        *request.method_mut() = "DELETE"
            .parse()
            .map_err(|_| failed("no such method".into()))?;
        let url = self
            .s3
            .signed_url(request.method().clone(), path, SIGNED_FOR)
            .await?;
        *request.uri_mut() = url
            .as_str()
            .parse()
            .map_err(|_| failed("its address is not valid".into()))?;
        let status = client
            .execute(request)
            .await
            .map_err(|error| failed(format!("{:?}", error.kind())))?
            .status();
        if status.is_success() || status == 404 {
            Ok(())
        } else {
            Err(failed(format!("the service answered {status}")))
        }
    }
}
