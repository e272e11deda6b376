//! TLS to PostgreSQL, in the two modes that a connector can ask for.

use std::sync::{Arc, LazyLock};

use bawwab_model::{Fault, TlsMode};
use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{self, WebPkiSupportedAlgorithms, aws_lc_rs},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};

use crate::database::{login::Dial, session::Error};

static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

pub async fn connect(dial: &Dial<'_>, tcp: TcpStream) -> Result<TlsStream<TcpStream>, Error> {
    let failed = |why: String| Error::fault(Fault::Tls, format!("TLS failed: {why}"));
    let provider = aws_lc_rs::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let config =
        ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
    let config = config.map_err(|why| failed(why.to_string()))?;
    let config = if dial.system.tls == TlsMode::Verify {
        let mut roots = SYSTEM_ROOTS.clone();
        let private =
            CertificateDer::pem_slice_iter(dial.private_ca.as_deref().unwrap_or_default());
        roots.add_parsable_certificates(private.flatten());
        config.with_root_certificates(roots)
    } else {
        config.dangerous().with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms)))
    };
    let name = ServerName::try_from(dial.system.host.to_string())
        .map_err(|why| failed(why.to_string()))?;
    Ok(TlsConnector::from(Arc::new(config.with_no_client_auth())).connect(name, tcp).await?)
}

/// The mode `require` encrypts, and does not ask whose certificate it is.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
