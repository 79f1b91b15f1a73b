"""The fields that the readers of workloads, autoscalers and operators know.

A harmless field cannot raise the pods that run, or change a server's or a pooler's limits.
"""

from dataclasses import replace

from poollint.readers.context import Context, Kind
from poollint.readers.reading import Reading
from poollint.sources.fields import Fields
from poollint.sources.objects import KubeObject

_ROLLS_OUT = "selector minReadySeconds revisionHistoryLimit progressDeadlineSeconds paused"
_JOB = (
    "activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode managedBy selector"
    " manualSelector maxFailedIndexes podFailurePolicy podReplacementPolicy successPolicy suspend"
    " ttlSecondsAfterFinished"
)
_PLACED = (
    "affinity nodeAffinity tolerations topologySpreadConstraints priorityClassName resources"
    " imagePullPolicy imagePullSecrets serviceAccountName"
)
_CRUNCHY = Fields(
    understood={"spec": "postgresVersion patroni config port users instances proxy"},
    harmless={
        "spec": f"{_PLACED} metadata dataSource backups customTLSSecret customReplicationTLSSecret"
        " databaseInitSQL disableDefaultPodScheduling image openshift paused postGISVersion"
        " userInterface monitoring service replicaService shutdown standby supplementalGroups"
        " authentication instrumentation crVersion expose exposeReplicas extensions pmm pause"
        " secrets tlsOnly unmanaged initContainer autoCreateUserSchema initImage tls"
        " logcollector clusterServiceDNSSuffix logicalReplicas"
    },
)
_FIELDS = {
    ("apps", "Deployment"): Fields({"spec": "replicas strategy template"}, {"spec": _ROLLS_OUT}),
    ("apps", "StatefulSet"): Fields(
        understood={"spec": "replicas template"},
        harmless={
            "spec": f"{_ROLLS_OUT} serviceName updateStrategy podManagementPolicy ordinals"
            " volumeClaimTemplates persistentVolumeClaimRetentionPolicy"
        },
    ),
    ("apps", "DaemonSet"): Fields({"spec": "updateStrategy template"}, {"spec": _ROLLS_OUT}),
    ("batch", "Job"): Fields({"spec": "parallelism completions template"}, {"spec": _JOB}),
    ("batch", "CronJob"): Fields(
        understood={
            "spec": "concurrencyPolicy jobTemplate",
            "spec.jobTemplate.spec": "parallelism completions template",
        },
        harmless={
            "spec": "schedule timeZone suspend startingDeadlineSeconds successfulJobsHistoryLimit"
            " failedJobsHistoryLimit",
            "spec.jobTemplate.spec": _JOB,
        },
    ),
    ("argoproj.io", "Rollout"): Fields(
        understood={
            "spec": "replicas strategy template workloadRef",
            "spec.strategy": "canary blueGreen",
            "spec.strategy.canary": "steps maxSurge trafficRouting dynamicStableScale",
            "spec.strategy.canary.steps": "setCanaryScale",
        },
        harmless={
            "spec": f"{_ROLLS_OUT} analysis progressDeadlineAbort restartAt rollbackWindow",
            "spec.strategy.canary": "canaryService stableService maxUnavailable analysis pingPong"
            " antiAffinity canaryMetadata stableMetadata scaleDownDelaySeconds"
            " scaleDownDelayRevisionLimit abortScaleDownDelaySeconds minPodsPerReplicaSet"
            " replicaProgressThreshold",
            "spec.strategy.canary.steps": "setWeight pause analysis setHeaderRoute setMirrorRoute",
        },
    ),
    ("autoscaling", "HorizontalPodAutoscaler"): Fields(
        understood={"spec": "scaleTargetRef minReplicas maxReplicas"},
        harmless={"spec": "metrics behavior targetCPUUtilizationPercentage"},
    ),
    ("keda.sh", "ScaledObject"): Fields(
        understood={"spec": "scaleTargetRef minReplicaCount maxReplicaCount"},
        harmless={
            "spec": "triggers pollingInterval cooldownPeriod initialCooldownPeriod advanced"
            " idleReplicaCount fallback"
        },
    ),
    ("keda.sh", "ScaledJob"): Fields(
        understood={"spec": "jobTargetRef minReplicaCount maxReplicaCount"},
        harmless={
            "spec": "triggers pollingInterval successfulJobsHistoryLimit failedJobsHistoryLimit"
            " envSourceContainerName rollout rolloutStrategy scalingStrategy"
        },
    ),
    ("serving.knative.dev", "Service"): Fields({"spec": "template traffic"}, {}),
    ("flagger.app", "Canary"): Fields(
        understood={"spec": "targetRef autoscalerRef"},
        harmless={
            "spec": "provider metricsServer progressDeadlineSeconds ingressRef routeRef upstreamRef"
            " service analysis skipAnalysis revertOnDeletion suspend"
        },
    ),
    ("k8s.keycloak.org", "Keycloak"): Fields(
        understood={
            "spec": "instances image db additionalOptions env unsupported",
            "spec.db": "vendor url host port database poolMaxSize",
            "spec.unsupported.podTemplate.spec.containers": "env",
        },
        harmless={
            "spec": "admin automountServiceAccountToken bootstrapAdmin cache features hostname http"
            " httpManagement imagePullSecrets import ingress networkPolicy proxy resources update"
            " livenessProbe readinessProbe startupProbe scheduling serviceMonitor startOptimized"
            " telemetry tracing transaction truststores",
            "spec.db": "usernameSecret passwordSecret schema poolInitialSize poolMinSize",
            "spec.unsupported.podTemplate.spec.containers": "name image imagePullPolicy ports"
            " resources securityContext volumeMounts lifecycle livenessProbe readinessProbe"
            " startupProbe",
        },
    ),
    ("postgresql.cnpg.io", "Cluster"): Fields(
        understood={
            "spec": "imageName imageCatalogRef instances managed postgresql",
            "spec.managed": "roles services",
        },
        harmless={
            "spec": f"{_PLACED} backup bootstrap certificates description enablePDB env envFrom"
            " enableSuperuserAccess ephemeralVolumeSource ephemeralVolumesSizeLimit failoverDelay"
            " externalClusters inheritedMetadata livenessProbeTimeout logLevel maxSyncReplicas"
            " minSyncReplicas monitoring nodeMaintenanceWindow plugins podSecurityContext probes"
            " podSelectorRefs postgresGID postgresUID primaryLease primaryUpdateMethod replica"
            " primaryUpdateStrategy projectedVolumeTemplate replicationSlots schedulerName storage"
            " seccompProfile securityContext serviceAccountTemplate smartShutdownTimeout stopDelay"
            " startDelay superuserSecret switchoverDelay tablespaces walStorage"
        },
    ),
    ("postgresql.cnpg.io", "Pooler"): Fields(
        understood={"spec": "cluster deploymentStrategy instances pgbouncer template type"},
        harmless={"spec": "monitoring serviceAccountName serviceTemplate"},
    ),
    ("acid.zalan.do", "postgresql"): Fields(
        understood={
            "spec": "postgresql numberOfInstances users resources connectionPooler"
            " enableConnectionPooler enableReplicaConnectionPooler"
        },
        harmless={
            "spec": f"{_PLACED} volume patroni teamId dockerImage spiloFSGroup spiloRunAsUser tls"
            " spiloRunAsGroup enableMasterLoadBalancer enableReplicaLoadBalancer clone databases"
            " enableMasterPoolerLoadBalancer enableReplicaPoolerLoadBalancer allowedSourceRanges"
            " maintenanceWindows preparedDatabases sidecars initContainers podPriorityClassName"
            " enableShmVolume enableLogicalBackup logicalBackupSchedule logicalBackupRetention env"
            " standby podAnnotations serviceAnnotations additionalVolumes schedulerName envFrom"
            " masterServiceAnnotations replicaServiceAnnotations livenessProbe streams"
            " usersIgnoringSecretRotation usersWithSecretRotation usersWithInPlaceSecretRotation"
            " enableMasterNodePort enableMasterPoolerNodePort enableReplicaNodePort masterNodePort"
            " enableReplicaPoolerNodePort masterPoolerNodePort replicaPoolerNodePort"
            " replicaNodePort useLoadBalancer replicaLoadBalancer init_containers"
            " pod_priority_class_name"
        },
    ),
    ("k8s.mariadb.com", "MariaDB"): Fields(
        understood={"spec": "myCnf myCnfConfigMapKeyRef replicas"},
        harmless={
            "spec": f"{_PLACED} bootstrapFrom cleanupPolicy connection database enableServiceLinks"
            " env envFrom galera image inheritMetadata initContainers lifecycle livenessProbe port"
            " maintenance maxScaleRef metrics multiCluster nodeSelector passwordHashSecretKeyRef"
            " passwordPlugin passwordSecretKeyRef podDisruptionBudget podMetadata replication tls"
            " podSecurityContext pointInTimeRecoveryRef primaryConnection primaryService service"
            " readinessProbe replicasAllowEvenNumber rootEmptyPassword rootPasswordSecretKeyRef"
            " secondaryConnection secondaryService securityContext servicePorts sidecarContainers"
            " startupProbe storage suspend terminationGracePeriodSeconds timeZone updateStrategy"
            " username volumes"
        },
    ),
    ("mysql.oracle.com", "InnoDBCluster"): Fields(
        understood={"spec": "mycnf instances"},
        harmless={
            "spec": f"{_PLACED} secretName tlsCASecretName tlsSecretName tlsUseSelfSigned version"
            " edition imageRepository baseServerId datadirVolumeClaimTemplate datadirPermissions"
            " podAnnotations podLabels keyring initDB router metrics backupProfiles logs"
            " backupSchedules serviceFqdnTemplate"
        },
    ),
    ("pxc.percona.com", "PerconaXtraDBCluster"): Fields(
        understood={"spec": "pxc"},
        harmless={
            "spec": "crVersion secretsName sslSecretName sslInternalSecretName vaultSecretName tls"
            " allowUnsafeConfigurations unsafeFlags updateStrategy upgradeOptions haproxy proxysql"
            " logcollector pmm backup pause initContainer users"
        },
    ),
    ("postgres-operator.crunchydata.com", "PostgresCluster"): _CRUNCHY,
    ("pgv2.percona.com", "PerconaPGCluster"): _CRUNCHY,
}


def doubt_about(obj: KubeObject) -> str:
    """What the object's figures assume on account of fields that are not known."""
    return _FIELDS[obj.type].doubt(obj) if obj.type in _FIELDS else ""


def read_as_far_as_known(kind: Kind, obj: KubeObject, context: Context) -> Reading:
    assert kind.read
    doubt = not obj.assumed and doubt_about(obj)
    return kind.read(replace(obj, assumed=doubt) if doubt else obj, context)
