//! TLS from a certificate and a key, which are read again when they are renewed.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

type Modified = [Option<SystemTime>; 2];

pub struct Tls {
    /// The certificate with its chain, and the key.
    files: [PathBuf; 2],
    current: Mutex<(Modified, TlsAcceptor)>,
}

impl Tls {
    pub fn open(certificate: PathBuf, key: PathBuf) -> Result<Self, String> {
        let files = [certificate, key];
        let current = Mutex::new((modified(&files), read(&files)?));
        Ok(Self { files, current })
    }

    /// While only one of the two files has been replaced, the old pair goes on.
    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        let now = modified(&self.files);
        let (seen, acceptor) = &mut *self.current.lock();
        if std::mem::replace(seen, now) != now {
            match read(&self.files) {
                Ok(renewed) => *acceptor = renewed,
                Err(fault) => tracing::warn!("the earlier certificate stays in use: {fault}"),
            }
        }
        acceptor.clone()
    }
}

fn modified(files: &[PathBuf; 2]) -> Modified {
    files
        .each_ref()
        .map(|file| file.metadata().and_then(|file| file.modified()).ok())
}

fn read([certificate, key]: &[PathBuf; 2]) -> Result<TlsAcceptor, String> {
    let chain =
        CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain
        .map_err(|fault| format!("cannot read --tls-cert {}: {fault}", certificate.display()))?;
    if chain.is_empty() {
        return Err(format!(
            "--tls-cert {} has no certificate in PEM",
            certificate.display()
        ));
    }
    let key = PrivateKeyDer::from_pem_file(key).map_err(|fault| {
        format!(
            "--tls-key {} has no private key in PEM, without a passphrase: {fault}",
            key.display()
        )
    })?;
    let mut config =
        ServerConfig::builder_with_provider(Arc::new(crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .and_then(|config| config.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|fault| {
                format!("--tls-key is not the key of the first certificate in --tls-cert: {fault}")
            })?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}
