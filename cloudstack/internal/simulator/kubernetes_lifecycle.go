package simulator

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

func upgradeKubernetesCluster(_ *call, p struct {
	kubernetesParam
	Version *kubernetesVersion `param:"kubernetesversionid,required"`
}) (kubernetesStep, error) {
	k, to := p.Cluster, p.Version
	return kubernetesStep{during: kubernetesUpgrading, succeeded: kubernetesRunning, failed: kubernetesAlert,
		run: func() error {
			k.version = to
			for i := range k.nodes {
				k.nodes[i].version = to.semantic
			}
			return nil
		}}, k.checkUpgrade(to)
}

func (k *kubernetesCluster) checkUpgrade(to *kubernetesVersion) error {
	switch old, wanted := engine.ReleaseNumbers(k.version.semantic), engine.ReleaseNumbers(to.semantic); {
	case k.state != kubernetesRunning:
		return invalid("Kubernetes cluster : %s is not in running state", k.name)
	case to.checkUsable(k.zone) != nil:
		return to.checkUsable(k.zone)
	case k.offering == nil:
		return internal("Invalid service offering associated with Kubernetes cluster : %s", k.name)
	case !to.atLeast(k.version.semantic):
		return invalid("Kubernetes clusters can not be downgraded, current version: %s, upgrade version: %s",
			k.version.semantic, to.semantic)
	case wanted[0] != old[0] || wanted[1] > old[1]+1:
		return invalid("Kubernetes clusters can be upgraded between next minor or patch version releases, current "+
			"version: %s, upgrade version: %s",
			k.version.semantic, to.semantic)
	}
	return to.checkOffering(k.offering)
}

func startKubernetesCluster(c *call, p kubernetesParam) (kubernetesStep, error) {
	k := p.Cluster
	switch k.state {
	case kubernetesRunning, kubernetesStarting:
		return kubernetesStep{}, nil
	case kubernetesStopped, kubernetesAlert:
	default:
		return kubernetesStep{}, internal("Failed to start Kubernetes cluster: %s", k.name)
	}
	return kubernetesStep{during: kubernetesStarting, succeeded: kubernetesRunning, failed: kubernetesAlert,
		run: func() error {
			for _, n := range k.nodes {
				if n.state == instanceStopped {
					// The server goes on to the other nodes, and only logs the cause.
					_ = c.startInstance(n.instance, placementParams{})
				}
			}
			if !k.allNodesRun() {
				return internal("Failed to start all VMs in Kubernetes cluster : %s", k.name)
			}
			return nil
		}}, nil
}

func stopKubernetesCluster(c *call, p kubernetesParam) (kubernetesStep, error) {
	k := p.Cluster
	step := kubernetesStep{bare: true, run: func() error {
		for _, n := range k.nodes {
			c.stopInstance(n.instance)
		}
		return nil
	}}
	// From any other state the nodes are stopped all the same, but the state stays.
	if slices.Contains([]string{kubernetesStarting, kubernetesRunning, kubernetesAlert}, k.state) {
		step.during, step.succeeded, step.failed = kubernetesStopping, kubernetesStopped, kubernetesAlert
	}
	return step, nil
}

func deleteKubernetesCluster(c *call, p kubernetesParam) (kubernetesStep, error) {
	k := p.Cluster
	if !slices.Contains([]string{kubernetesRunning, kubernetesStopped, kubernetesAlert, kubernetesError,
		kubernetesDestroying}, k.state) {
		return kubernetesStep{}, denied("Cannot perform delete operation on cluster %s in state: %s", k.name, k.state)
	}
	if k.ownsNetwork &&
		first(c, func(n *nic) bool { return n.network == k.network && n.instance.vmType == "" }) != nil {
		return kubernetesStep{}, internal("Network : %s for Kubernetes cluster : %s has instances using it which are "+
			"not part of the Kubernetes cluster",
			k.network.name, k.name)
	}
	return kubernetesStep{during: kubernetesDestroying, bare: true, run: func() error {
		c.removeKubernetesCluster(k)
		return nil
	}}, nil
}

func (s *Server) removeKubernetesCluster(k *kubernetesCluster) {
	for _, n := range k.nodes {
		s.expungeInstance(n.instance)
	}
	switch {
	case k.Removed || k.external:
	case k.ownsNetwork:
		s.removeNetwork(k.network)
	default:
		s.closeKubernetesPorts(k)
	}
	k.Removed = true
}
