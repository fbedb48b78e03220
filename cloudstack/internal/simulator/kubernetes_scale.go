package simulator

import (
	"cmp"
	"slices"
)

type kubernetesScaleParams struct {
	kubernetesParam
	Offering               *serviceOffering `param:"serviceofferingid"`
	NodeOfferings          paramMap         `param:",added=4.21"`
	Nodes                  []*instance      `param:"nodeids"`
	Size, MinSize, MaxSize *int64
	AutoscalingEnabled     *bool
}

func scaleKubernetesCluster(c *call, p kubernetesScaleParams) (kubernetesStep, error) {
	k := p.Cluster
	named, err := byNodeType[*serviceOffering](c, p.NodeOfferings, "offering")
	if err != nil {
		return kubernetesStep{}, err
	}
	if err := cmp.Or(p.checkState(named), p.checkAutoscaling(c), p.checkNodes(named), p.checkOfferings(named),
		p.checkSize(c)); err != nil {
		return kubernetesStep{}, err
	}
	step := kubernetesStep{during: kubernetesScaling, succeeded: kubernetesRunning, failed: kubernetesRunning}
	if k.state == kubernetesStopped {
		step = kubernetesStep{during: kubernetesScalingStopped, succeeded: kubernetesStopped, failed: kubernetesAlert}
	}
	step.run = func() error {
		for _, nodeType := range nodeTypes {
			if err := c.scaleNodeType(p, named, nodeType); err != nil {
				return err
			}
		}
		return nil
	}
	return step, nil
}

func (p kubernetesScaleParams) checkState(named map[string]*serviceOffering) error {
	switch k := p.Cluster; {
	case p.Offering == nil && len(named) == 0 && p.Size == nil && p.Nodes == nil && p.AutoscalingEnabled == nil:
		return invalid("Kubernetes cluster %s cannot be scaled, either service offering or cluster size or nodeids to "+
			"be removed or autoscaling must be passed", k.name)
	case k.state != kubernetesRunning && k.state != kubernetesStopped:
		return denied("Kubernetes cluster %s is in %s state and can not be scaled", k.name, k.state)
	}
	return nil
}

func (p kubernetesScaleParams) checkAutoscaling(c *call) error {
	switch {
	case !valueOr(p.AutoscalingEnabled, false):
		return nil
	case p.Size != nil || p.Nodes != nil:
		return invalid("Autoscaling can not be passed along with nodeids or clustersize")
	case !p.Cluster.version.atLeast(highAvailabilityVersion):
		return invalid("Autoscaling requires Kubernetes Version %s or above", highAvailabilityVersion)
	case p.MinSize == nil || p.MaxSize == nil:
		return invalid("Autoscaling requires minsize and maxsize to be passed")
	case *p.MinSize < 1:
		return invalid("Minsize must be at least than 1")
	case *p.MaxSize <= *p.MinSize:
		return invalid("Maxsize must be greater than minsize")
	}
	return c.checkKubernetesSize(p.Cluster, int(*p.MaxSize))
}

func (p kubernetesScaleParams) checkNodes(named map[string]*serviceOffering) error {
	switch workers := p.Cluster.nodesOf(nodeWorker); {
	case p.Nodes == nil:
	case p.Size != nil || p.Offering != nil || named[nodeWorker] != nil:
		return invalid("nodeids can not be passed along with clustersize or service offering")
	case slices.ContainsFunc(p.Nodes, func(vm *instance) bool { return !slices.Contains(workers, vm) }):
		return invalid("Invalid node ids")
	case len(p.Nodes) >= len(workers):
		return invalid("Can not remove all nodes from a cluster")
	}
	return nil
}

func (p kubernetesScaleParams) checkOfferings(named map[string]*serviceOffering) error {
	k := p.Cluster
	for _, nodeType := range nodeTypes {
		to, from := cmp.Or(named[nodeType], p.Offering), k.offeringFor(nodeType)
		if to == nil || from == nil {
			continue
		}
		if err := k.version.checkOffering(to); err != nil {
			return invalid("Kubernetes cluster : %s cannot be scaled with service offering : %s, %s", k.name, to.name,
				err)
		}
		if a, b := sizeOn(from, nil), sizeOn(to, nil); k.state == kubernetesRunning &&
			(b.memory < a.memory || b.cpuNumber*b.cpuSpeed < a.cpuNumber*a.cpuSpeed) {
			return invalid("Kubernetes cluster cannot be scaled down for service offering. Service offering : %s "+
				"offers lesser resources as compared to service offering : %s of Kubernetes cluster : "+
				"%s", to.name, from.name, k.name)
		}
	}
	return nil
}

func (p kubernetesScaleParams) checkSize(c *call) error {
	switch k := p.Cluster; {
	case p.workers() == k.counts[nodeWorker]:
		return nil
	case k.state == kubernetesStopped:
		return denied("Kubernetes cluster : %s is in %s state", k.name, k.state)
	case p.workers() < 1:
		return invalid("Kubernetes cluster : %s cannot be scaled for size, %d", k.name, p.workers())
	case k.offering == nil:
		return invalid("Scaling failed for Kubernetes cluster : %s, cluster service offering not found", k.name)
	}
	return c.checkKubernetesSize(p.Cluster, p.workers())
}

// workers is how many the request asks for.
func (p kubernetesScaleParams) workers() int {
	return int(valueOr(p.Size, int64(p.Cluster.counts[nodeWorker]-len(p.Nodes))))
}

// scaleNodeType is one round of a scale job. A request that names no node type's offering moves all to the default.
func (s *Server) scaleNodeType(p kubernetesScaleParams, named map[string]*serviceOffering, nodeType string) error {
	k, to := p.Cluster, named[nodeType]
	if len(named) == 0 {
		if to = cmp.Or(p.Offering, k.offering); to == nil {
			return internal("The Kubernetes cluster %s does not have a service offering set for node type ETCD", k.name)
		}
	}
	move := func() error { return s.moveKubernetesNodes(k, nodeType, to, len(named) == 0) }
	if nodeType != nodeWorker {
		return move()
	}
	low, high := int(valueOr(p.MinSize, 0)), int(valueOr(p.MaxSize, 0))
	if !valueOr(p.AutoscalingEnabled, true) {
		low, high = 0, 0
	}
	var steps []func() error
	switch more := p.workers() - k.counts[nodeWorker]; {
	case to == nil && more == 0:
	case p.AutoscalingEnabled != nil && (low != k.minSize || high != k.maxSize):
		steps = append(steps, func() error { return k.autoscale(low, high) }, move)
	case more < 0:
		steps = append(steps, func() error { return s.resizeKubernetesCluster(p, named) }, move)
	case more > 0:
		steps = append(steps, move, func() error { return s.resizeKubernetesCluster(p, named) })
	default:
		steps = append(steps, move)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// autoscale sets the bounds, which the server does by logging in to a control node.
func (k *kubernetesCluster) autoscale(low, high int) error {
	if k.state != kubernetesScaling {
		return internal("Failed to autoscale Kubernetes cluster: %s : There was a problem while connecting", k.name)
	}
	k.minSize, k.maxSize = low, high
	return nil
}

// moveKubernetesNodes gives the nodes of one type another offering. The default follows only if the workers move.
func (s *Server) moveKubernetesNodes(k *kubernetesCluster, nodeType string, to *serviceOffering, asDefault bool) error {
	nodes, current := k.nodesOf(nodeType), k.offering
	if len(nodes) > 0 {
		current = nodes[0].offering
	}
	if to == nil || to == current {
		return nil
	}
	for _, vm := range nodes {
		if err := s.scaleInstance(vm, to, nil); err != nil {
			return internal("Scaling Kubernetes cluster : %s failed, unable to scale cluster VM : %s due to %s", k.name,
				vm.name, err)
		}
	}
	k.offerings[nodeType] = to
	if asDefault && nodeType == nodeWorker {
		k.offering = to
	}
	return nil
}

// resizeKubernetesCluster adds workers, all or none, or removes the named or the newest ones.
func (s *Server) resizeKubernetesCluster(p kubernetesScaleParams, named map[string]*serviceOffering) error {
	k, size := p.Cluster, p.workers()
	var failure error
	if more := size - k.counts[nodeWorker]; more > 0 {
		defer s.withdrawSystemTemplate(k.account)
		if s.addKubernetesNodes(k, nodeWorker, more) != nil {
			size = k.counts[nodeWorker]
			failure = internal("Scaling failed for Kubernetes cluster : %s, unable to provision node VM in the cluster",
				k.name)
		}
	}
	leaving := p.Nodes
	if workers := k.nodesOf(nodeWorker); leaving == nil {
		leaving = workers[min(size, len(workers)):]
	}
	for _, vm := range leaving {
		s.expungeInstance(vm)
	}
	k.nodes = slices.DeleteFunc(k.nodes, func(n kubernetesNode) bool { return n.Removed })
	if failure != nil {
		return failure
	}
	k.counts[nodeWorker] = size
	if named[nodeWorker] != nil {
		k.offerings[nodeWorker] = named[nodeWorker]
	}
	if s.reopenNodePorts(k) != nil {
		return internal("Scaling failed for Kubernetes cluster : %s, unable to update network rules", k.name)
	}
	return nil
}
