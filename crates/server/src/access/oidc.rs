//! Single sign-on with OpenID Connect: the code flow with PKCE. What must be remembered between its two halves is in a
//! sealed cookie, so any server can finish what another began.

use std::str::FromStr;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_api::Grant;
use tellwhy_model::Role;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(15);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Clone)]
pub struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub redirect_url: String,
    pub scopes: String,
    /// A claim's name, or a path into one, such as `realm_access.roles`.
    pub groups_claim: String,
    pub roles: Vec<GroupRole>,
}

/// `GROUP=ROLE[@PROJECT[/TENANT]]`
#[derive(Clone, Debug)]
pub struct GroupRole {
    group: String,
    pub project: String,
    grant: Grant,
}

impl GroupRole {
    pub fn is_for_everyone(&self) -> bool {
        self.group == "*"
    }
}

impl FromStr for GroupRole {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let form = "write GROUP=ROLE, GROUP=ROLE@PROJECT or GROUP=ROLE@PROJECT/TENANT";
        // A directory's group may itself have `=` in its name.
        let (group, rest) = written
            .rsplit_once('=')
            .filter(|(group, _)| !group.trim().is_empty())
            .ok_or(form)?;
        let (role, place) = rest.split_once('@').unwrap_or((rest, "default"));
        let (project, tenant) = place
            .split_once('/')
            .map_or((place, None), |(project, tenant)| {
                (project, Some(tenant.trim()))
            });
        let role = Role::named(role.trim()).filter(|role| *role >= Role::Metadata);
        let role = role.ok_or("a person's role is `metadata`, `text` or `admin`")?;
        match tenant {
            Some("") => Err(form.into()),
            Some(_) if role == Role::Admin => Err("an admin cannot be bound to a tenant".into()),
            _ => Ok(Self {
                group: group.trim().to_owned(),
                project: project.trim().to_lowercase(),
                grant: Grant {
                    role,
                    tenant: tenant.map(str::to_owned),
                },
            }),
        }
    }
}

/// What the first half leaves for the second.
#[derive(Serialize, Deserialize)]
pub(crate) struct Begun {
    pub state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

pub(crate) struct Claims {
    /// The issuer, a space, and its id for the person.
    pub subject: String,
    all: Json,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Json>,
}

impl AdditionalClaims for OtherClaims {}

impl Claims {
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.all[name].as_str().map(str::to_owned)
    }

    /// With whether the provider has verified it. Entra has its own claim for that, and may give only a user name.
    pub(crate) fn email(&self) -> Option<(String, bool)> {
        let is_verified = ["email_verified", "xms_edov"]
            .iter()
            .any(|name| self.all[name] == true || self.all[name] == "true");
        let user_name = || {
            self.text("preferred_username")
                .filter(|name| name.contains('@'))
        };
        self.text("email")
            .map(|email| (email, is_verified))
            .or_else(|| Some((user_name()?, false)))
    }

    /// `None` if there is no such claim.
    fn groups(&self, claim: &str) -> Option<Vec<&str>> {
        let nested = || self.all.pointer(&format!("/{}", claim.replace('.', "/")));
        Some(match self.all.get(claim).or_else(nested)? {
            Json::Array(groups) => groups.iter().filter_map(Json::as_str).collect(),
            one => one.as_str().into_iter().collect(),
        })
    }
}

/// With its causes, which the library keeps apart.
fn failed(what: &str, error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    format!(
        "{what}: {}",
        causes
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(": ")
    )
}

async fn send(request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(TIMEOUT);
    let reply = client.build()?.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    *response.status_mut() = reply.status();
    *response.headers_mut() = reply.headers().clone();
    *response.body_mut() = reply.bytes().await?.into();
    Ok(response)
}

impl Oidc {
    /// Each time anew, so a provider that is down at the start, or that changes its keys, needs no restart.
    async fn client(&self) -> Result<Client, String> {
        let issuer =
            IssuerUrl::new(self.issuer.clone()).map_err(|error| failed("--oidc-issuer", &error))?;
        let provider = CoreProviderMetadata::discover_async(issuer, &send).await;
        let provider = provider
            .map_err(|error| failed("the provider's configuration cannot be read", &error))?;
        let methods = provider.token_endpoint_auth_methods_supported();
        let takes_basic = methods
            .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let redirect = RedirectUrl::new(self.redirect_url.clone())
            .map_err(|error| failed("--public-url", &error))?;
        let secret = self.client_secret.clone().map(ClientSecret::new);
        Ok(CoreClient::from_provider_metadata(
            provider,
            ClientId::new(self.client_id.clone()),
            secret,
        )
        .set_auth_type(if takes_basic {
            AuthType::BasicAuth
        } else {
            AuthType::RequestBody
        })
        .set_redirect_uri(redirect))
    }

    /// Gives the provider's page for signing in.
    pub(crate) async fn begin(&self) -> Result<(Url, Begun), String> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let scopes = self
            .scopes
            .split([' ', ','])
            .filter(|scope| !["", "openid"].contains(scope));
        let (url, state, nonce) = self
            .client()
            .await?
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(scopes.map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url,
            Begun {
                state: state.into_secret(),
                nonce,
                verifier,
            },
        ))
    }

    pub(crate) async fn finish(&self, begun: Begun, code: String) -> Result<Claims, String> {
        let client = self.client().await?;
        let exchange = client
            .exchange_code(AuthorizationCode::new(code))
            .map_err(|error| failed("the provider", &error))?;
        let tokens = exchange
            .set_pkce_verifier(begun.verifier)
            .request_async(&send)
            .await;
        let tokens = tokens.map_err(|error| {
            failed(
                "the provider gave no token; check the client's id and secret",
                &error,
            )
        })?;
        let token = tokens.id_token().ok_or("the provider gave no ID token")?;
        let verified = token.claims(&client.id_token_verifier(), &begun.nonce);
        let verified = verified.map_err(|error| failed("the ID token is not valid", &error))?;

        // The library has checked the token, and kept only its standard claims.
        let payload = token
            .to_string()
            .split('.')
            .nth(1)
            .and_then(|part| BASE64_URL_SAFE_NO_PAD.decode(part).ok());
        let all = payload.and_then(|json| serde_json::from_slice(&json).ok());
        let mut claims = Claims {
            subject: format!(
                "{} {}",
                verified.issuer().as_str(),
                verified.subject().as_str()
            ),
            all: all.ok_or("the ID token cannot be read")?,
        };
        let needs_groups = self.roles.iter().any(|rule| !rule.is_for_everyone());
        let is_enough = claims.email().is_some()
            && (!needs_groups || claims.groups(&self.groups_claim).is_some());
        let is_whole = is_enough && claims.all.get("email_verified").is_some();
        if !is_whole
            && let Ok(request) = client.user_info(
                tokens.access_token().clone(),
                Some(verified.subject().clone()),
            )
        {
            let more: Result<UserInfoClaims<OtherClaims, CoreGenderClaim>, _> =
                request.request_async(&send).await;
            match more {
                Ok(more) => json_patch::merge(
                    &mut claims.all,
                    &serde_json::to_value(more).unwrap_or(Map::new().into()),
                ),
                Err(_) if is_enough => {}
                Err(error) => {
                    return Err(failed("the provider's user info cannot be read", &error));
                }
            }
        }
        Ok(claims)
    }

    /// For each project, the widest role that their groups give. Of two tenants, the first rule's holds.
    pub(crate) fn grants(&self, claims: &Claims) -> Vec<(String, Grant)> {
        let groups = claims.groups(&self.groups_claim).unwrap_or_default();
        let mut rules: Vec<_> = self
            .roles
            .iter()
            .filter(|rule| rule.is_for_everyone() || groups.contains(&rule.group.as_str()))
            .collect();
        rules.sort_by_key(|rule| {
            (
                &rule.project,
                std::cmp::Reverse(rule.grant.role),
                rule.grant.tenant.is_some(),
            )
        });
        rules.dedup_by_key(|rule| &rule.project);
        rules
            .into_iter()
            .map(|rule| (rule.project.clone(), rule.grant.clone()))
            .collect()
    }
}
