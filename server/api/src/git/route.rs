//! What a request under `/git/` asks for. The path is read as it was sent, and never decoded.

use axum::http::{Method, Uri};
use bawwab_model::{Code, GitService, Problem, Repository};

/// The service and the repository that a git request names.
#[derive(Debug, PartialEq)]
pub struct Route {
    pub service: GitService,
    pub repository: Repository,
    /// It asks for `info/refs`, and not for the service itself.
    pub lists_refs: bool,
}

/// Splits the path into the connector's slug and what follows it.
pub fn split(uri: &Uri) -> (&str, &str) {
    let path = uri.path().strip_prefix("/git/").unwrap_or_default();
    path.split_once('/').unwrap_or((path, ""))
}

pub fn is_lfs(uri: &Uri) -> bool {
    uri.path().contains(".git/info/lfs")
}

pub fn parse(method: &Method, uri: &Uri) -> Result<Route, Problem> {
    if is_lfs(uri) {
        let why = "Git LFS does not pass Bawwab, since its answers carry the host's tokens.";
        return Err(Code::Forbidden.because(why));
    }
    let (_, path) = split(uri);
    let lists_refs = method == Method::GET;
    let asks_for = |service: GitService| {
        let (program, query) = (service.program(), uri.query().unwrap_or_default());
        let rest = match lists_refs {
            true if query.strip_prefix("service=") == Some(program) => {
                path.strip_suffix("info/refs")
            }
            false if method == Method::POST => path.strip_suffix(program),
            _ => None,
        };
        Some((service, rest?.strip_suffix('/')?))
    };
    let asked = asks_for(GitService::Fetch).or_else(|| asks_for(GitService::Push));
    let (service, path) = asked.ok_or_else(|| {
        Code::NotFound.because("Bawwab serves git's smart HTTP, at `/git/<slug>/<repo>.git`.")
    })?;
    let repository = path.strip_suffix(".git").unwrap_or(path).parse().map_err(|_| {
        let why =
            "A repository's path is names of letters, digits, `.`, `-` and `_`, joined by `/`.";
        Code::InvalidArguments.because(why)
    })?;
    Ok(Route { service, repository, lists_refs })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repository(method: Method, path: &str) -> Result<String, Code> {
        let route = parse(&method, &format!("/git/forge/{path}").parse().unwrap());
        route.map(|route| route.repository.to_string()).map_err(|problem| problem.code)
    }

    #[test]
    fn the_repository_is_all_that_a_path_chooses() {
        let listed = |path: &str| {
            repository(Method::GET, &format!("{path}/info/refs?service=git-upload-pack"))
        };
        assert_eq!(listed("acme/web.git"), Ok("acme/web".to_owned()));
        assert_eq!(listed("acme/web"), Ok("acme/web".to_owned()));
        for path in
            ["acme/web.git/../x.git", "acme/%2e%2e/x", "acme%2fweb", "/x.test/a", "a@x.test"]
        {
            assert_eq!(listed(path), Err(Code::InvalidArguments), "{path}");
        }
        for path in ["a.git/HEAD", "a.git/info/refs", "a.git/git-receive-pack"] {
            assert_eq!(repository(Method::GET, path), Err(Code::NotFound), "{path}");
        }
        assert_eq!(repository(Method::POST, "a.git/git-upload-archive"), Err(Code::NotFound));
    }

    #[test]
    fn a_fuzzed_path_names_only_a_repository_below_the_host() {
        bawwab_fuzz::texts(&["/git/forge/acme/web.git/git-upload-pack"], |path| {
            if let Some(route) =
                path.parse::<Uri>().ok().and_then(|it| parse(&Method::POST, &it).ok())
            {
                let path = format!("/{}", route.repository);
                let url = url::Url::parse(&format!("https://example.com{path}")).unwrap();
                assert!(url.path() == path && !path.contains("//") && !path.contains('%'));
            }
        });
    }
}
