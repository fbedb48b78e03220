package simulator

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type kubernetesCreateParams struct {
	ownerParams
	Name                              string             `param:",required"`
	Zone                              *zone              `param:"zoneid,required"`
	Version                           *kubernetesVersion `param:"kubernetesversionid"`
	Offering                          *serviceOffering   `param:"serviceofferingid"`
	Network                           *network           `param:"networkid"`
	NodeOfferings, NodeTemplates      paramMap           `param:",added=4.21"`
	EtcdNodes                         int64              `param:",added=4.21"`
	CNI                               *userData          `param:"cniconfigurationid,since,added=4.21"`
	Hypervisor                        string             `param:",added=4.21"`
	EnableCSI                         bool               `param:",added=4.22"`
	Size                              int64
	ControlNodes, NodeRootDiskSize    *int64
	Description, KeyPair, ClusterType string
	ExternalLoadBalancerIPAddress     string
	DockerRegistryURL                 string
	DockerRegistryUserName            string
	DockerRegistryPassword            string
}

func createKubernetesCluster(c *call, p kubernetesCreateParams) (work, error) {
	if !slices.Contains([]string{"", "CloudManaged", "ExternalManaged"}, p.ClusterType) {
		return work{}, invalid("Unable to resolve cluster type %s to a supported value (CloudManaged, ExternalManaged)",
			p.ClusterType)
	}
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return work{}, err
	}
	k := &kubernetesCluster{
		owner: o, creator: c.user, name: p.Name, description: cmp.Or(p.Description, p.Name), zone: p.Zone,
		version:  p.Version,
		external: p.ClusterType == "ExternalManaged", offering: p.Offering, network: p.Network, cni: p.CNI,
		csi: p.EnableCSI,
		counts: map[string]int{
			nodeControl: int(valueOr(p.ControlNodes, 1)), nodeWorker: int(p.Size), nodeEtcd: int(p.EtcdNodes),
		},
		rootSize: valueOr(p.NodeRootDiskSize, minNodeDisk), balancerAddress: p.ExternalLoadBalancerIPAddress,
		mayLaunch:   true,
		keyPairName: p.KeyPair,
	}
	step := kubernetesStep{during: kubernetesRunning}
	if !k.external {
		if err := c.prepareKubernetesCluster(k, p); err != nil {
			return work{}, failure(codeInternal, "%s", err)
		}
		step = kubernetesStep{
			kubernetesStarting, kubernetesRunning, kubernetesError, func() error { return c.buildKubernetesCluster(k) },
			false,
		}
		if k.network.vpc != nil && k.network.acl == nil {
			step.failed = kubernetesStarting // The error is one that the server does not expect.
		}
	}
	w := c.beginKubernetesStep(insert(c, k), step)
	w.ID = k.ID
	if !c.AtLeast("4.20") {
		// The job takes the cluster's row number for that of an instance, and so names an unrelated one.
		w.InstanceType, w.InstanceID = "VirtualMachine", newUUID()
		if vm := first(c, func(*instance) bool { return true }); vm != nil {
			w.InstanceID = vm.ID
		}
	}
	return w, nil
}

// prepareKubernetesCluster checks the request, completes the cluster from it, and makes a network if it names none.
func (c *call) prepareKubernetesCluster(k *kubernetesCluster, p kubernetesCreateParams) (err error) {
	if k.network != nil && !k.network.suitsKubernetes() {
		return errKubernetesNotConfigured
	}
	if k.offerings, err = byNodeType[*serviceOffering](c, p.NodeOfferings, "offering"); err != nil {
		return err
	}
	if k.templates, err = byNodeType[*template](c, p.NodeTemplates, "template"); err != nil {
		return err
	}
	if k.counts[nodeEtcd] == 0 {
		delete(k.offerings, nodeEtcd)
	}
	if err := cmp.Or(c.checkKubernetesSize(k, k.counts[nodeWorker]), k.version.checkUsable(k.zone)); err != nil {
		return err
	}
	if err := cmp.Or(k.checkOfferings(), p.checkOptions(c), c.checkKubernetesNetwork(k)); err != nil {
		return err
	}
	if k.keyPair = c.findKeyPair(k.account, p.KeyPair); k.keyPair == nil && p.KeyPair != "" {
		return invalid("Given SSH key pair with name: %s was not found for the account %s", p.KeyPair, k.account.name)
	}
	if k.network == nil {
		offering := c.networkOfferingNamed(c.setting("cloud.kubernetes.cluster.network.offering"))
		if offering == nil {
			return errKubernetesNotConfigured
		}
		k.network, k.ownsNetwork = c.addIsolatedNetwork(k.owner, k.zone, offering, k.name+"-network"), true
	}
	return nil
}

// byNodeType reads a parameter such as nodeofferings[0].node=worker&nodeofferings[0].offering=ID.
func byNodeType[T interface {
	entity
	comparable
}](c *call, entries paramMap, field string) (map[string]T, error) {
	var missing T
	rows := map[string]T{}
	for _, entry := range entries {
		nodeType, row := strings.ToLower(entry["node"]), find[T](c, entry[field])
		if !slices.Contains(nodeTypes, nodeType) {
			return nil, invalid("The provided value '%s' for Node Type is invalid", entry["node"])
		}
		if row == missing || row.Base().Removed {
			return nil, invalid("Cannot find a %s with ID %s", field, entry[field])
		}
		rows[nodeType] = row
	}
	return rows, nil
}

func (s *Server) checkKubernetesSize(k *kubernetesCluster, workers int) error {
	switch limit := int(s.settingInt("cloud.kubernetes.cluster.max.size", k.account)); {
	case k.counts[nodeControl] < 1:
		return invalid("Invalid cluster control nodes count: %d", k.counts[nodeControl])
	case workers < 1:
		return invalid("Invalid cluster size: %d", workers)
	case workers+k.counts[nodeControl] > limit:
		return invalid("Maximum cluster size can not exceed %d. Please contact your administrator", limit)
	}
	return nil
}

func (k *kubernetesCluster) checkOfferings() error {
	for _, nodeType := range nodeTypes {
		switch o := k.offeringFor(nodeType); {
		case k.counts[nodeType] == 0:
		case o == nil || o.Removed:
			return invalid("When serviceofferingid is not specified, service offerings for each node type must be " +
				"specified in the nodeofferings parameter.")
		case k.version.checkOffering(o) != nil:
			return invalid("Given service offering ID: %s for %s nodes is not suitable for the Kubernetes cluster "+
				"version %s - %s",
				o.ID, strings.ToUpper(nodeType), k.version.name, k.version.checkOffering(o))
		}
	}
	return nil
}

func (p kubernetesCreateParams) checkOptions(c *call) error {
	registry := []string{p.DockerRegistryURL, p.DockerRegistryUserName, p.DockerRegistryPassword}
	_, notAnAddress := netip.ParseAddr(p.ExternalLoadBalancerIPAddress)
	switch {
	case valueOr(p.NodeRootDiskSize, minNodeDisk) < minNodeDisk:
		return invalid("Provided node root disk size is lesser than default size of %dGB", minNodeDisk)
	case cmp.Or(registry...) != "" && slices.Contains(registry, ""):
		return invalid("All the docker private registry parameters (username, password, url) required are specified")
	case cmp.Or(registry...) != "" && !c.settingBool(kubernetesExperimental):
		return invalid("Private registry for the Kubernetes cluster is an experimental feature. Use %s configuration "+
			"for enabling experimental features",
			kubernetesExperimental)
	case p.Hypervisor != "" && !c.runs(p.Hypervisor, p.Zone):
		return invalid("Cannot find enough capacity for Kubernetes cluster with hypervisor %s", p.Hypervisor)
	case p.ExternalLoadBalancerIPAddress == "":
	case notAnAddress != nil:
		return invalid("Invalid external load balancer IP address")
	case p.Network == nil:
		return invalid("externalloadbalanceripaddress parameter must be specified along with networkid parameter")
	case p.Network.offering.guestType != guestShared:
		return invalid("externalloadbalanceripaddress parameter must be specified when network type is not Shared or " +
			"is ROUTED network")
	}
	return nil
}

// buildKubernetesCluster is the job of a create. A failure rolls nothing back.
func (s *Server) buildKubernetesCluster(k *kubernetesCluster) error {
	defer s.withdrawSystemTemplate(k.account)
	s.addKubeadmin(k.account)
	if err := s.provideKubernetesAddress(k); err != nil {
		return internal("Failed to start Kubernetes cluster : %s as failed to acquire public IP", k.name)
	}
	for _, stage := range [][2]string{{nodeEtcd, "etcd VM"}, {nodeControl, "the control VM"}, {nodeWorker, "node VM"}} {
		nodeType := stage[0]
		barred := !k.mayLaunch && k.templates[nodeType] == nil && k.account.rank() != rootAdmin &&
			k.counts[nodeType] > 0
		if barred || s.addKubernetesNodes(k, nodeType, k.counts[nodeType]) != nil {
			return internal("Provisioning %s failed in the Kubernetes cluster : %s", stage[1], k.name)
		}
	}
	if s.openKubernetesPorts(k) != nil {
		return internal("Failed to setup Kubernetes cluster : %s, unable to setup network rules", k.name)
	}
	address := cmp.Or(k.balancerAddress, addressText(k.nodesOf(nodeControl)[0].defaultNIC().ip))
	if k.ip != nil {
		address = k.ip.address.String()
	}
	server := "https://" + net.JoinHostPort(address, strconv.Itoa(kubernetesAPIPort))
	k.endpoint, k.kubeconfig = server+"/", kubeconfigFor(server)
	s.watchKubernetesCluster(k)
	return nil
}

// withdrawSystemTemplate ends an owner's right to the system VM template, which its other creations were counting on.
func (s *Server) withdrawSystemTemplate(a *account) {
	for _, k := range ownedRows[*kubernetesCluster](s, a) {
		k.mayLaunch = false
	}
}

// addKubeadmin makes the user whose keys the cluster's own controllers get. It outlives the cluster.
func (s *Server) addKubeadmin(a *account) {
	name := a.name + "-kubeadmin"
	if a.project == nil && first(s, func(u *user) bool { return u.account == a && u.name == name }) == nil {
		s.newAPIKeyPair(insert(s, &user{account: a, name: name}))
	}
}

var notInHostName = regexp.MustCompile(`[^a-z0-9-]`)

// addKubernetesNodes creates and starts nodes. One that finds no host stays in the cluster, stopped.
func (s *Server) addKubernetesNodes(k *kubernetesCluster, nodeType string, count int) error {
	prefix := strings.ToLower(k.name)
	if !hostNamePattern.MatchString(prefix) {
		prefix = "k8s-" + cmp.Or(notInHostName.ReplaceAllString(prefix, ""), k.ID)
	}
	details := map[string]string{detailRootSize: strconv.FormatInt(k.rootSize, 10)}
	if k.keyPair != nil {
		details[detailPublicKey], details[detailKeyPairs] = k.keyPair.publicKey, k.keyPair.name
	}
	for range count {
		// The suffix is the time in milliseconds.
		suffix := s.Now().UnixMilli()
		if len(k.nodes) > 0 {
			last := k.nodes[len(k.nodes)-1].name
			taken, _ := strconv.ParseInt(last[strings.LastIndex(last, "-")+1:], 16, 64) // A renamed node counts as 0.
			suffix = max(suffix, taken+1)
		}
		name := fmt.Sprintf("%s-%s-%x", truncate(prefix, 43), strings.Replace(nodeType, nodeWorker, "node", 1), suffix)
		vm, err := s.createInstance(instanceSpec{
			owner: k.owner, creator: k.creator, name: name, displayName: name, zone: k.zone,
			offering: k.offeringFor(nodeType),
			template: cmp.Or(k.templates[nodeType], s.systemTemplate()), nics: []nicSpec{{network: k.network}},
			details: details, vmType: "cksnode",
		})
		if err != nil {
			return err
		}
		k.nodes = append(k.nodes, kubernetesNode{vm, nodeType, k.version.semantic})
		if err := s.startInstance(vm, placementParams{}); err != nil {
			return err
		}
	}
	return nil
}
