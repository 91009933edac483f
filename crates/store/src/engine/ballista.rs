//! Queries on Apache DataFusion Ballista, and the processes of its cluster.
//!
//! A plan names the files of its snapshot and holds the caller's filters, so the cluster needs
//! neither catalog nor keys.

use std::net::SocketAddr;
use std::sync::Arc;

use ballista_core::extension::SessionStateExt;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::scheduler_process::start_server;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::listing::ListingTable;
use datafusion::datasource::source_as_provider;
use datafusion::error::DataFusionError;
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::execution::{SendableRecordBatchStream, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::prelude::DataFrame;
use futures::TryStreamExt;
use tellwhy_storage::files::{Files, Place};

use super::only_store;
use crate::{Error, Result};

/// The tasks of each stage. The cores of the server that asks say nothing of the cluster's.
const PARTITIONS: usize = 16;

/// What this process holds in memory cannot be read elsewhere, and a plan with no files is not
/// worth sending.
pub(super) fn reads_only_files(plan: &LogicalPlan) -> Result<bool, DataFusionError> {
    let mut has_files = false;
    let mut has_more = false;
    plan.apply_with_subqueries(|step| {
        match step {
            LogicalPlan::TableScan(scan)
                if source_as_provider(&scan.source)?.is::<ListingTable>() =>
            {
                has_files = true
            }
            LogicalPlan::TableScan(_)
            | LogicalPlan::Explain(_)
            | LogicalPlan::Analyze(_)
            | LogicalPlan::RecursiveQuery(_) => has_more = true,
            _ => {}
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(has_files && !has_more)
}

pub(super) async fn submit(
    query: DataFrame,
    scheduler: &str,
) -> Result<SendableRecordBatchStream, DataFusionError> {
    let (mut state, plan) = query.into_parts();
    // Or else the upgrade would put an empty catalog in the place of the session's.
    state
        .config_mut()
        .options_mut()
        .catalog
        .create_default_catalog_and_schema = false;
    let mut state = state.upgrade_for_ballista(format!("http://{scheduler}"))?;
    state.config_mut().options_mut().execution.target_partitions = PARTITIONS;
    let batches = DataFrame::new(state, plan).execute_stream().await?;
    let scheduler = scheduler.to_owned();
    let schema = batches.schema();
    let named = batches.map_err(move |error| {
        DataFusionError::IoError(std::io::Error::other(format!(
            "Ballista at {scheduler} did not run it: {error}"
        )))
    });
    Ok(Box::pin(RecordBatchStreamAdapter::new(schema, named)))
}

fn runtime_on(store: &str) -> Result<Arc<RuntimeEnv>> {
    let stores = only_store(&Files::open(Place::parse(store)?)?)?;
    Ok(RuntimeEnvBuilder::new()
        .with_object_store_registry(stores)
        .build_arc()?)
}

fn stopped(error: ballista_core::error::BallistaError) -> Error {
    Error::Storage(format!("Ballista stopped: {error}"))
}

/// `name` is how executors reach this machine.
pub async fn run_scheduler(store: &str, listen: SocketAddr, name: String) -> Result<()> {
    let runtime = runtime_on(store)?;
    let session = move |config| {
        let state = ballista_core::utils::default_session_builder(config)?;
        Ok(SessionStateBuilder::new_from_existing(state)
            .with_runtime_env(runtime.clone())
            .build())
    };
    let config = SchedulerConfig {
        external_host: name,
        bind_port: listen.port(),
        task_distribution: TaskDistributionPolicy::RoundRobin,
        override_session_builder: Some(Arc::new(session)),
        ..SchedulerConfig::default()
    };
    let cluster = BallistaCluster::new_from_config(&config)
        .await
        .map_err(stopped)?;
    start_server(cluster, listen, Arc::new(config))
        .await
        .map_err(stopped)
}

/// It listens on the next port too.
pub async fn run_executor(
    store: &str,
    listen: SocketAddr,
    name: String,
    scheduler: &str,
) -> Result<()> {
    let runtime = runtime_on(store)?;
    let (host, port) = crate::options::host_and_port(scheduler)?;
    // By itself an executor lacks the functions on lists and maps, which the scheduler plans with.
    let planner = ballista_core::utils::default_session_builder(Default::default())?;
    let config = ExecutorProcessConfig {
        override_function_registry: Some(Arc::new((&planner).into())),
        bind_host: listen.ip().to_string(),
        external_host: Some(name),
        port: listen.port(),
        grpc_port: listen.port().saturating_add(1),
        scheduler_host: host.to_owned(),
        scheduler_port: port,
        scheduler_connect_timeout_seconds: 60,
        // What a job leaves on the disk may be of a user who is then erased.
        job_data_ttl_seconds: 300,
        job_data_clean_up_interval_seconds: 60,
        override_runtime_producer: Some(Arc::new(move |_| Ok(runtime.clone()))),
        ..ExecutorProcessConfig::default()
    };
    start_executor_process(Arc::new(config))
        .await
        .map_err(stopped)
}
