//! Opens a database session, at an address that passed the egress guard.

use std::{net::SocketAddr, time::Duration};

use bawwab_model::{DatabaseSystem, Driver, Fault};
use tokio::{net::lookup_host, time::timeout};

use super::{
    login::{Dial, LONGEST_CONNECT, Login},
    mssql::Mssql,
    mysql::Mysql,
    oracle::Oracle,
    postgres::Postgres,
    session::{Error, Session},
};
use crate::{Egress, Failure, Target};

pub async fn open(
    egress: &Egress,
    target: &Target,
    system: &DatabaseSystem,
    statement_timeout: Duration,
) -> Result<Box<dyn Session>, Failure> {
    let port =
        u16::try_from(system.port.get()).map_err(|why| Failure::declined(why.to_string()))?;
    let at = async |host: &str, port: u16| {
        open_at(egress, target, system, (host, port), statement_timeout).await
    };
    Ok(match at(&system.host, port).await {
        // Azure SQL's gateway sends each login on to the server that has its database.
        Err(Error::Redirected { host, port }) => at(&host, port).await?,
        opened => opened?,
    })
}

async fn open_at(
    egress: &Egress,
    target: &Target,
    system: &DatabaseSystem,
    (host, port): (&str, u16),
    statement_timeout: Duration,
) -> Result<Box<dyn Session>, Error> {
    let login = Login::of(target)?;
    let schema = system.allowed_schemas.first();
    let schema = schema.ok_or_else(|| Failure::declined("no schema is allowed"))?;
    // Its driver follows the listener's redirects, and under TLS resolves the name again.
    if system.driver == Driver::Oracle {
        egress.judge_trusted(host).map_err(Failure::from)?;
    }
    let unreachable =
        |why: String| Failure::new(Fault::Unreachable, format!("cannot connect to {host}: {why}"));
    let found = lookup_host((host, port)).await;
    let found: Vec<SocketAddr> = found.map_err(|why| unreachable(why.to_string()))?.collect();
    let mut last = None;
    for address in found {
        if let Err(refused) = egress.judge(host, address) {
            last = last.or(Some(Failure::from(refused)));
            continue;
        }
        let private_ca = egress.private_ca.clone();
        let dial =
            Dial { system, host, address, login: &login, private_ca, schema, statement_timeout };
        last = Some(match timeout(LONGEST_CONNECT, connect(&dial)).await {
            Ok(Ok(session)) => return Ok(session),
            Ok(Err(Error::Failed(failure))) if failure.fault == Some(Fault::Unreachable) => {
                unreachable(failure.detail)
            }
            Ok(Err(Error::TimedOut)) | Err(_) => unreachable("it does not answer".to_owned()),
            Ok(Err(error)) => return Err(error),
        });
    }
    Err(last.unwrap_or_else(|| unreachable("it has no address".to_owned())).into())
}

async fn connect(dial: &Dial<'_>) -> Result<Box<dyn Session>, Error> {
    let session: Box<dyn Session> = match dial.system.driver {
        Driver::Postgres => Box::new(Postgres::connect(dial).await?),
        Driver::Mysql => Box::new(Mysql::connect(dial).await?),
        Driver::Mssql => Box::new(Mssql::connect(dial).await?),
        Driver::Oracle => Box::new(Oracle::connect(dial).await?),
    };
    Ok(session)
}
