package simulator

type capabilityReply struct {
	SecurityGroupsEnabled               bool   `json:"securitygroupsenabled"`
	DynamicRolesEnabled                 bool   `json:"dynamicrolesenabled"`
	Version                             string `json:"cloudstackversion,omitempty"`
	UserPublicTemplateEnabled           bool   `json:"userpublictemplateenabled"`
	SupportELB                          string `json:"supportELB"`
	ProjectInviteRequired               bool   `json:"projectinviterequired"`
	AllowUserCreateProjects             bool   `json:"allowusercreateprojects"`
	CustomDiskOfferingMinSize           int64  `json:"customdiskofferingminsize"`
	CustomDiskOfferingMaxSize           int64  `json:"customdiskofferingmaxsize"`
	RegionSecondaryEnabled              bool   `json:"regionsecondaryenabled"`
	KVMSnapshotEnabled                  bool   `json:"kvmsnapshotenabled"`
	SnapshotShowChainSize               *bool  `json:"snapshotshowchainsize,omitempty"`
	AllowUserViewDestroyedVM            bool   `json:"allowuserviewdestroyedvm"`
	AllowUserExpungeRecoverVM           bool   `json:"allowuserexpungerecovervm"`
	AllowUserExpungeRecoverVolume       bool   `json:"allowuserexpungerecovervolume"`
	AllowUserViewAllDomainAccounts      bool   `json:"allowuserviewalldomainaccounts"`
	AllowUserForceStopVM                bool   `json:"allowuserforcestopvm"`
	KubernetesServiceEnabled            bool   `json:"kubernetesserviceenabled"`
	KubernetesExperimentalFeatures      bool   `json:"kubernetesclusterexperimentalfeaturesenabled"`
	CustomHypervisorDisplayName         string `json:"customhypervisordisplayname"`
	DefaultUIPageSize                   int    `json:"defaultuipagesize"`
	InstancesStatsRetentionTime         int    `json:"instancesstatsretentiontime"`
	InstancesStatsUserOnly              bool   `json:"instancesstatsuseronly"`
	InstancesDisksStatsRetentionEnabled bool   `json:"instancesdisksstatsretentionenabled"`
	InstancesDisksStatsRetentionTime    int    `json:"instancesdisksstatsretentiontime"`
	SharedFSMinCPUCount                 int    `json:"sharedfsvmmincpucount"`
	SharedFSMinRAMSize                  int    `json:"sharedfsvmminramsize"`
	InstanceLeaseEnabled                bool   `json:"instanceleaseenabled"`
	ExtensionsPath                      string `json:"extensionspath,omitempty"`
	DynamicScalingEnabled               bool   `json:"dynamicscalingenabled"`
	AdditionalConfigEnabled             *bool  `json:"additionalconfigenabled,omitempty"`
}

func listCapabilities(c *call, _ struct{}) (reply, error) {
	r := capabilityReply{
		DynamicRolesEnabled:              true,
		UserPublicTemplateEnabled:        true,
		SupportELB:                       "false",
		ProjectInviteRequired:            c.settingBool("project.invite.required"),
		AllowUserCreateProjects:          c.settingBool("allow.user.create.projects"),
		CustomDiskOfferingMinSize:        c.settingInt("custom.diskoffering.size.min"),
		CustomDiskOfferingMaxSize:        c.settingInt("custom.diskoffering.size.max"),
		KVMSnapshotEnabled:               true,
		AllowUserViewDestroyedVM:         c.isAdmin() || c.settingBool("allow.user.view.destroyed.vm", c.caller),
		AllowUserExpungeRecoverVM:        c.isAdmin() || c.settingBool("allow.user.expunge.recover.vm", c.caller),
		AllowUserExpungeRecoverVolume:    true,
		AllowUserForceStopVM:             true,
		KubernetesServiceEnabled:         c.settingBool("cloud.kubernetes.service.enabled"),
		KubernetesExperimentalFeatures:   c.settingBool(kubernetesExperimental),
		CustomHypervisorDisplayName:      "Custom",
		DefaultUIPageSize:                20,
		InstancesStatsRetentionTime:      720,
		InstancesDisksStatsRetentionTime: 720,
		SharedFSMinCPUCount:              2,
		SharedFSMinRAMSize:               1024,
		InstanceLeaseEnabled:             c.settingBool("instance.lease.enabled"),
		DynamicScalingEnabled:            c.settingBool("enable.dynamic.scale.vm"),
	}
	if c.AtLeast("4.22") {
		r.AdditionalConfigEnabled = new(c.settingBool("enable.additional.vm.configuration", c.caller))
	}
	if c.AtLeast("4.23") {
		r.SnapshotShowChainSize = new(false)
	}
	if c.settingBool("expose.cloudstack.version.api.list.capabilities") {
		r.Version = c.options.Version
	}
	if c.isRoot() {
		r.ExtensionsPath = "/usr/share/cloudstack-management/extensions"
	}
	return one("capability", r), nil
}
