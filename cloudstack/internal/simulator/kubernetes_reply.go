package simulator

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strconv"
)

type kubernetesReply struct {
	ID                  string `json:"id"`
	Name                string `json:"name"`
	Description         string `json:"description"`
	ZoneID              string `json:"zoneid"`
	ZoneName            string `json:"zonename"`
	OfferingID          string `json:"serviceofferingid,omitempty"`
	OfferingName        string `json:"serviceofferingname,omitempty"`
	WorkerOfferingID    string `json:"workerofferingid,omitempty"`
	WorkerOfferingName  string `json:"workerofferingname,omitempty"`
	ControlOfferingID   string `json:"controlofferingid,omitempty"`
	ControlOfferingName string `json:"controlofferingname,omitempty"`
	EtcdOfferingID      string `json:"etcdofferingid,omitempty"`
	EtcdOfferingName    string `json:"etcdofferingname,omitempty"`
	EtcdNodes           int    `json:"etcdnodes"`
	TemplateID          string `json:"templateid,omitempty"`
	TemplateName        string `json:"templatename,omitempty"`
	NetworkID           string `json:"networkid,omitempty"`
	NetworkName         string `json:"associatednetworkname,omitempty"`
	VersionID           string `json:"kubernetesversionid,omitempty"`
	VersionName         string `json:"kubernetesversionname,omitempty"`
	ownerFields
	KeyPair        string                `json:"keypair,omitempty"`
	MasterNodes    int                   `json:"masternodes"`
	ControlNodes   int                   `json:"controlnodes"`
	Size           int                   `json:"size"`
	State          string                `json:"state"`
	CPUs           string                `json:"cpunumber"`
	Memory         string                `json:"memory"`
	Endpoint       string                `json:"endpoint"`
	Nodes          []kubernetesNodeReply `json:"virtualmachines"`
	IPAddress      string                `json:"ipaddress,omitempty"`
	IPAddressID    string                `json:"ipaddressid,omitempty"`
	EtcdIPs        map[string]string     `json:"etcdips,omitzero"`
	Autoscaling    bool                  `json:"autoscalingenabled"`
	MinSize        int                   `json:"minsize,omitempty"`
	MaxSize        int                   `json:"maxsize,omitempty"`
	CSI            bool                  `json:"csienabled"`
	CNIID          string                `json:"cniconfigurationid,omitempty"`
	CNIName        string                `json:"cniconfigname,omitempty"`
	ClusterType    string                `json:"clustertype"`
	Created        string                `json:"created"`
	HasAnnotations bool                  `json:"hasannotations"`
}

type kubernetesNodeReply struct {
	instanceReply
	IsExternal bool   `json:"isexternalnode"`
	IsEtcd     bool   `json:"isetcdnode"`
	Version    string `json:"kubernetesnodeversion"`
}

func (k *kubernetesCluster) clusterType() string {
	if k.external {
		return "ExternalManaged"
	}
	return "CloudManaged"
}

func (c *call) kubernetesReply(k *kubernetesCluster) kubernetesReply {
	r := kubernetesReply{
		ID: k.ID, Name: k.name, Description: k.description, ZoneID: k.zone.ID, ZoneName: k.zone.name,
		ownerFields: k.ownerFields(),
		EtcdNodes:   k.counts[nodeEtcd], MasterNodes: k.counts[nodeControl], ControlNodes: k.counts[nodeControl],
		Size:  k.counts[nodeWorker],
		State: k.state, Endpoint: k.endpoint, Autoscaling: k.maxSize > 0, MinSize: k.minSize, MaxSize: k.maxSize,
		CSI:         k.csi,
		ClusterType: k.clusterType(), KeyPair: k.keyPairName, Created: date(k.Created),
		Nodes: each(k.nodes, func(n kubernetesNode) kubernetesNodeReply {
			return kubernetesNodeReply{
				c.instanceReply(n.instance, instanceView{parts: []string{"nics", "affgrp"}}), false,
				n.nodeType == nodeEtcd, n.version,
			}
		}),
	}
	k.addOfferings(&r)
	c.addKubernetesNetwork(&r, k)
	if !k.external {
		r.TemplateID, r.TemplateName = c.systemTemplate().ID, c.systemTemplate().name
	}
	if k.version != nil {
		r.VersionID, r.VersionName = k.version.ID, k.version.name
	}
	if k.cni != nil {
		r.CNIID, r.CNIName = k.cni.ID, k.cni.name
	}
	return r
}

func (k *kubernetesCluster) addOfferings(r *kubernetesReply) {
	named := func(o *serviceOffering) (id, name string) {
		if o == nil {
			return "", ""
		}
		return o.ID, o.name
	}
	r.OfferingID, r.OfferingName = named(k.offering)
	r.WorkerOfferingID, r.WorkerOfferingName = named(k.offerings[nodeWorker])
	r.ControlOfferingID, r.ControlOfferingName = named(k.offerings[nodeControl])
	r.EtcdOfferingID, r.EtcdOfferingName = named(k.offerings[nodeEtcd])
	var cpus, memory int
	for nodeType, count := range k.counts {
		if o := k.offeringFor(nodeType); o != nil {
			size := sizeOn(o, nil)
			cpus, memory = cpus+count*size.cpuNumber, memory+count*size.memory
		}
	}
	r.CPUs, r.Memory = strconv.Itoa(cpus), strconv.Itoa(memory)
}

// addKubernetesNetwork reports the network's source NAT address, which a tier lacks, and not the cluster's own.
func (s *Server) addKubernetesNetwork(r *kubernetesReply, k *kubernetesCluster) {
	if k.network == nil {
		return
	}
	r.NetworkID, r.NetworkName = k.network.ID, k.network.name
	if ip := s.sourceNATOf(k.network); ip != nil {
		r.IPAddress, r.IPAddressID = ip.address.String(), ip.ID
	}
	if len(k.nodes) > 0 {
		r.EtcdIPs = map[string]string{}
	}
	if k.counts[nodeEtcd] > 0 && k.endpoint != "" && k.hasAddress() {
		r.EtcdIPs[k.ip.ID] = k.ip.address.String()
	}
}

func listKubernetesClusters(c *call, p struct {
	scopeParams
	ID                       *kubernetesCluster
	Name, State, ClusterType *string
	Keyword                  string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(k *kubernetesCluster) bool {
		return visible(k.account) && nameIs(p.Name, k.name) && keyword(k.name) && nameIs(p.State, k.state) &&
			nameIs(p.ClusterType, k.clusterType())
	})
	return page(c, "kubernetescluster", rows, c.kubernetesReply), nil
}

func getKubernetesClusterConfig(c *call, p struct{ ID *kubernetesCluster }) (reply, error) {
	switch k := p.ID; {
	case k == nil || k.Removed:
		return reply{}, invalid("Invalid Kubernetes cluster ID specified")
	case !c.canAccess(k.account):
		return reply{}, c.checkAccess(k.account)
	case k.kubeconfig == "" && k.state == kubernetesStarting:
		return reply{},
			internal("Setup is in progress for Kubernetes cluster : %s, config not available at this moment", k.name)
	case k.kubeconfig == "":
		return reply{}, internal("Config not found for Kubernetes cluster : %s", k.name)
	}
	return one("clusterconfig", map[string]string{"id": p.ID.ID, "name": p.ID.name, "configdata": p.ID.kubeconfig}), nil
}

// kubeconfigFor returns a file of the shape that kubeadm writes. Its certificates and key hold random text.
func kubeconfigFor(server string) string {
	block := func(kind string) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(newUUID())}))
	}
	return fmt.Sprintf(`apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: %s
    server: %s
  name: kubernetes
contexts:
- context:
    cluster: kubernetes
    user: kubernetes-admin
  name: kubernetes-admin@kubernetes
current-context: kubernetes-admin@kubernetes
kind: Config
users:
- name: kubernetes-admin
  user:
    client-certificate-data: %s
    client-key-data: %s
`, block("CERTIFICATE"), server, block("CERTIFICATE"), block("RSA PRIVATE KEY"))
}
