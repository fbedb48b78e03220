package simulator

import (
	"cmp"
	"slices"
	"time"
)

var kubernetesFamily = family{
	seed: seedKubernetes,
	commands: []command{
		syncCommand("listKubernetesSupportedVersions", anyone, listKubernetesSupportedVersions),
		syncCommand("addKubernetesSupportedVersion", rootAdmin, addKubernetesSupportedVersion),
		syncCommand("updateKubernetesSupportedVersion", rootAdmin, rewrap("", updateKubernetesSupportedVersion)),
		jobCommand("deleteKubernetesSupportedVersion", rootAdmin, rewrap("", deleteKubernetesSupportedVersion)),
		syncCommand("listIsos", anyone, listKubernetesISOs),
		syncCommand("listKubernetesClusters", anyone, rewrap("", listKubernetesClusters)),
		syncCommand("getKubernetesClusterConfig", anyone, rewrap("", getKubernetesClusterConfig)),
		asyncCommand("createKubernetesCluster", anyone, createKubernetesCluster),
		kubernetesJob("scaleKubernetesCluster", "Invalid Kubernetes cluster ID", scaleKubernetesCluster),
		kubernetesJob("upgradeKubernetesCluster", "Invalid Kubernetes cluster ID", upgradeKubernetesCluster),
		kubernetesJob("startKubernetesCluster", "Given Kubernetes cluster was not found", startKubernetesCluster),
		kubernetesJob("stopKubernetesCluster", "Failed to find Kubernetes cluster with given ID",
			stopKubernetesCluster),
		kubernetesJob("deleteKubernetesCluster", "Invalid cluster id specified", deleteKubernetesCluster),
	},
	settings: []setting{
		{name: "cloud.kubernetes.cluster.max.size", value: "10"},
		{name: "cloud.kubernetes.cluster.network.offering", value: "DefaultNetworkOfferingforKubernetesService"},
		{name: kubernetesExperimental, value: "false"},
	},
	cleanUp: func(s *Server, a *account) {
		for _, k := range ownedRows[*kubernetesCluster](s, a) {
			s.removeKubernetesCluster(k)
		}
	},
}

const kubernetesExperimental = "cloud.kubernetes.cluster.experimental.features.enabled"

// kubernetesJobType is the one type of job object whose ID the server cannot put into a job's reply.
const kubernetesJobType = "KubernetesCluster"

// States of a Kubernetes cluster.
const (
	kubernetesStarting       = "Starting"
	kubernetesRunning        = "Running"
	kubernetesStopping       = "Stopping"
	kubernetesStopped        = "Stopped"
	kubernetesScaling        = "Scaling"
	kubernetesScalingStopped = "ScalingStoppedCluster"
	kubernetesUpgrading      = "Upgrading"
	kubernetesAlert          = "Alert"
	kubernetesError          = "Error"
	kubernetesDestroying     = "Destroying"
)

// Types of node.
const (
	nodeControl = "control"
	nodeEtcd    = "etcd"
	nodeWorker  = "worker"
)

// nodeTypes is in the order in which they are scaled.
var nodeTypes = []string{nodeControl, nodeEtcd, nodeWorker}

// What every node needs.
const minNodeCPUs, minNodeMemory, minNodeDisk = 2, 2048, 8

type kubernetesCluster struct {
	record
	owner
	name, description, state string
	creator                  *user
	zone                     *zone
	version                  *kubernetesVersion
	// external marks a mere record of a cluster that something else manages.
	external bool

	// offering is the default, if one was sent. offerings and templates hold the node types that have their own.
	offering  *serviceOffering
	offerings map[string]*serviceOffering
	templates map[string]*template
	counts    map[string]int
	nodes     []kubernetesNode
	// rootSize is in GiB.
	rootSize int64
	keyPair  *sshKeyPair
	// keyPairName is as it was sent.
	keyPairName string
	cni         *userData
	csi         bool
	// minSize and maxSize are 0 while autoscaling is off.
	minSize, maxSize int

	network *network
	// ownsNetwork marks a network that was made for the cluster and goes with it.
	ownsNetwork bool
	// ip is nil on a shared network, where balancerAddress may stand in for it.
	ip                                    *publicIP
	balancerAddress, endpoint, kubeconfig string
	// mayLaunch is the owner's temporary right to the system VM template, as this cluster's creation sees it.
	mayLaunch bool
}

type kubernetesNode struct {
	*instance
	nodeType, version string
}

// systemTemplate is the system VM template, which listTemplates does not show here.
type systemTemplate struct{ template }

func seedKubernetes(s *Server) {
	const name = "SystemVM Template (simulator)"
	insert(s, &systemTemplate{template{
		owner: owner{s.systemAccount()}, name: name, displayText: name, format: "VHD", hypervisor: hypervisorName,
		kind: "SYSTEM",
		arch: "x86_64", size: 2 * gibibyte, zones: all[*zone](s), crossZones: true, osType: all[*osType](s)[0],
		ready: true,
	}})
	if s.options.Empty {
		return
	}
	for _, semantic := range []string{"1.33.1", "1.33.10", "1.34.0"} {
		insert(s, &kubernetesVersion{
			name: "v" + semantic, semantic: semantic, url: "http://192.0.2.6/k8s.iso", isoID: newUUID(), arch: "x86_64",
			minCPUs: minNodeCPUs, minMemory: minNodeMemory, ready: true,
		})
	}
}

func (s *Server) systemTemplate() *template { return &all[*systemTemplate](s)[0].template }

// offeringFor returns the offering of new nodes of that type, or nil.
func (k *kubernetesCluster) offeringFor(nodeType string) *serviceOffering {
	return cmp.Or(k.offerings[nodeType], k.offering)
}

// nodesOf returns the nodes of the given types, type by type and oldest first.
func (k *kubernetesCluster) nodesOf(types ...string) (nodes []*instance) {
	for _, nodeType := range types {
		for _, n := range k.nodes {
			if n.nodeType == nodeType {
				nodes = append(nodes, n.instance)
			}
		}
	}
	return nodes
}

func (k *kubernetesCluster) allNodesRun() bool {
	return !slices.ContainsFunc(k.nodes, func(n kubernetesNode) bool { return n.state != instanceRunning })
}

// watchKubernetesCluster is the server's scanner, which compares a cluster's state with that of its nodes.
func (s *Server) watchKubernetesCluster(k *kubernetesCluster) {
	s.After(30*time.Second, func() {
		switch {
		case k.Removed:
			return
		case k.state == kubernetesRunning && !k.allNodesRun():
			k.state = kubernetesAlert
		case k.state == kubernetesAlert && k.allNodesRun():
			k.state = kubernetesRunning
		}
		s.watchKubernetesCluster(k)
	})
}

// kubernetesParam is what the parameters of a command on one cluster embed.
type kubernetesParam struct {
	Cluster *kubernetesCluster `param:"id,required"`
}

func (p kubernetesParam) target() *kubernetesCluster { return p.Cluster }

// A kubernetesStep is what a job does once it has accepted its parameters. The zero value does nothing.
type kubernetesStep struct {
	// during is the cluster's state while the job runs, and the other two are its state afterwards.
	during, succeeded, failed string
	run                       func() error
	// bare makes the job answer with a success flag in place of the cluster.
	bare bool
}

// kubernetesJob declares an asynchronous command on a cluster. The job checks its parameters and changes the cluster's
// state as soon as it starts, but every refusal is its result, and a 530.
func kubernetesJob[P interface{ target() *kubernetesCluster }](name, missing string,
	plan func(*call, P) (kubernetesStep, error)) command {
	return asyncCommand(name, anyone, func(c *call, p P) (work, error) {
		k, step, err := p.target(), kubernetesStep{}, invalid("%s", missing)
		if !k.Removed {
			err = c.checkAccess(k.account)
		}
		if err == nil && k.external && name != "deleteKubernetesCluster" {
			err = invalid("%s is not supported for an externally managed cluster (%s)", name, k.name)
		}
		if err == nil {
			step, err = plan(c, p)
		}
		if err != nil {
			return work{InstanceType: kubernetesJobType,
				Run: func() (reply, error) { return reply{}, failure(codeInternal, "%s", err) }}, nil
		}
		return c.beginKubernetesStep(k, step), nil
	})
}

func (c *call) beginKubernetesStep(k *kubernetesCluster, step kubernetesStep) work {
	k.state = cmp.Or(step.during, k.state)
	abort := func() { k.state = cmp.Or(step.failed, k.state) }
	return work{InstanceType: kubernetesJobType, InstanceID: k.ID, Abort: abort, Run: func() (reply, error) {
		if step.run != nil {
			if err := step.run(); err != nil {
				abort()
				return reply{}, failure(codeInternal, "%s", err)
			}
		}
		k.state = cmp.Or(step.succeeded, k.state)
		if step.bare {
			return success, nil
		}
		return one("kubernetescluster", c.kubernetesReply(k)), nil
	}}
}
