package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// leftover has the fields that tell a test's object, and those needed to remove it.
type leftover struct {
	ID, Name, Account, DomainID, ProjectID string
	GPUCardName, ServiceOfferingName       string
	DeleteProtection                       bool
}

// isTests reports whether a test made the object. An instance may be unnamed, and a GPU device always is.
func (l *leftover) isTests() bool {
	unnamed := l.Name == "" || l.Name == "VM-"+l.ID
	return strings.HasPrefix(l.Name, acctest.Prefix) ||
		unnamed && (strings.HasPrefix(l.GPUCardName, acctest.Prefix) || strings.HasPrefix(l.ServiceOfferingName, acctest.Prefix))
}

type sweeper struct {
	list, key string
	filters   api.Params
	remove    func(*leftover) []api.Request
}

func byID(command string, more api.Params) func(*leftover) []api.Request {
	return func(l *leftover) []api.Request {
		return []api.Request{api.Command(command, more.With(api.Params{"id": l.ID}))}
	}
}

// unprotected lifts delete protection before it removes.
func unprotected(update string, remove func(*leftover) []api.Request) func(*leftover) []api.Request {
	return func(l *leftover) []api.Request {
		if !l.DeleteProtection {
			return remove(l)
		}
		return append(byID(update, api.Params{"deleteprotection": "false"})(l), remove(l)...)
	}
}

func (l *leftover) owner() api.Params {
	if l.ProjectID != "" {
		return api.Params{"projectid": l.ProjectID}
	}
	return api.Params{"account": l.Account, "domainid": l.DomainID}
}

var everyOwner = api.Params{"listall": "true", "projectid": "-1"}

// sweepers are in the order that dependencies allow. Addresses and rules go with their network or VPC, and whatever
// a tenant owns with its domain.
var sweepers = []sweeper{
	{"listKubernetesClusters", "kubernetescluster", everyOwner, byID("deleteKubernetesCluster", nil)},
	{"listKubernetesSupportedVersions", "kubernetessupportedversion", nil, byID("deleteKubernetesSupportedVersion", nil)},
	{"listVirtualMachines", "virtualmachine", everyOwner, unprotected("updateVirtualMachine", byID("destroyVirtualMachine", api.Params{"expunge": "true"}))},
	{"listVolumes", "volume", everyOwner, unprotected("updateVolume", byID("deleteVolume", nil))},
	{"listTemplates", "template", api.Params{"templatefilter": "all", "listall": "true", "showunique": "true"}, byID("deleteTemplate", api.Params{"forced": "true"})},
	{"listAffinityGroups", "affinitygroup", everyOwner, byID("deleteAffinityGroup", nil)},
	{"listSecurityGroups", "securitygroup", everyOwner, byID("deleteSecurityGroup", nil)},
	{"listSSHKeyPairs", "sshkeypair", everyOwner, func(l *leftover) []api.Request {
		return []api.Request{api.Command("deleteSSHKeyPair", l.owner().With(api.Params{"name": l.Name}))}
	}},
	{"listUserData", "userdata", everyOwner, func(l *leftover) []api.Request { return byID("deleteUserData", l.owner())(l) }},
	{"listNetworks", "network", everyOwner, byID("deleteNetwork", nil)},
	{"listVPCs", "vpc", everyOwner, byID("deleteVPC", nil)},
	{"listNetworkACLLists", "networkacllist", everyOwner, byID("deleteNetworkACLList", nil)},
	{"listServiceOfferings", "serviceoffering", nil, byID("deleteServiceOffering", nil)},
	{"listServiceOfferings", "serviceoffering", api.Params{"issystem": "true"}, byID("deleteServiceOffering", nil)},
	{"listDiskOfferings", "diskoffering", nil, byID("deleteDiskOffering", nil)},
	{"listProjects", "project", api.Params{"listall": "true"}, byID("deleteProject", api.Params{"cleanup": "true"})},
	{"listDomains", "domain", api.Params{"listall": "true", "level": "1"}, byID("deleteDomain", api.Params{"cleanup": "true"})},
	// A device that is deleted while in service stays in its host's totals.
	{"listGpuDevices", "gpudevice", nil, func(l *leftover) []api.Request {
		return []api.Request{api.Command("unmanageGpuDevice", api.Params{"ids": l.ID}), api.Command("deleteGpuDevice", api.Params{"ids": l.ID})}
	}},
	{"listVgpuProfiles", "vgpuprofile", nil, byID("deleteVgpuProfile", nil)},
	{"listGpuCards", "gpucard", nil, byID("deleteGpuCard", nil)},
}

// sweep removes every leftover that it can, names each on out, and returns all that went wrong.
func sweep(ctx context.Context, c *api.Client, dryRun bool, out io.Writer) error {
	var failures []error
	for _, s := range sweepers {
		found, err := api.List[leftover](ctx, c, api.Command(s.list, s.filters), s.key)
		if !api.IsUnknownCommand(err) {
			failures = append(failures, err)
		}
		for _, l := range found {
			if !l.isTests() {
				continue
			}
			if _, err := fmt.Fprintf(out, "%s %q (%s)\n", s.key, l.Name, l.ID); err != nil {
				return err
			}
			if !dryRun {
				failures = append(failures, runAll(ctx, c, s.remove(l)))
			}
		}
	}
	return errors.Join(failures...)
}

func runAll(ctx context.Context, c *api.Client, requests []api.Request) error {
	for _, request := range requests {
		if _, err := c.RunJob(ctx, request); err != nil {
			return err
		}
	}
	return nil
}
