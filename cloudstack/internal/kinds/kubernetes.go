package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Kubernetes.
var (
	KubernetesCluster = declare(api.Kind{
		Noun: "Kubernetes cluster", Command: "listKubernetesClusters", Key: "kubernetescluster",
		Resource: "cloudstack_kubernetes_cluster", Owned: true, Names: byName,
	})
	KubernetesVersion = declare(api.Kind{
		Noun: "Kubernetes version", Command: "listKubernetesSupportedVersions", Key: "kubernetessupportedversion",
		Resource: "cloudstack_kubernetes_version",
		Names:    api.Names{Fields: []string{"name", "semanticversion"}, Param: "keyword"},
	})
	CNIConfiguration = declare(api.Kind{
		Noun: "CNI configuration", Command: "listCniConfiguration", Key: "cniconfig",
		Resource: "cloudstack_cni_configuration", Owned: true, Names: byName, Since: "4.21",
	})
)
