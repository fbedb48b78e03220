package simulator

var autoscaleFamily = family{
	commands: []command{
		asyncCommand("createCounter", rootAdmin, createCounter).answersAs("counterresponse"),
		jobCommand("deleteCounter", rootAdmin, deleteCounter),
		syncCommand("listCounters", anyone, listCounters).answersAs("counterresponse"),

		asyncCommand("createCondition", anyone, createCondition).answersAs("conditionresponse"),
		jobCommand("updateCondition", anyone, updateCondition),
		jobCommand("deleteCondition", anyone, deleteCondition),
		syncCommand("listConditions", anyone, listConditions),

		asyncCommand("createAutoScalePolicy", anyone, createScalePolicy).answersAs("autoscalepolicyresponse"),
		jobCommand("updateAutoScalePolicy", anyone, updateScalePolicy),
		jobCommand("deleteAutoScalePolicy", anyone, deleteScalePolicy),
		syncCommand("listAutoScalePolicies", anyone, listScalePolicies),

		asyncCommand("createAutoScaleVmProfile", anyone, createScaleProfile).answersAs("autoscalevmprofileresponse"),
		jobCommand("updateAutoScaleVmProfile", anyone, updateScaleProfile),
		jobCommand("deleteAutoScaleVmProfile", anyone, deleteScaleProfile),
		syncCommand("listAutoScaleVmProfiles", anyone, listScaleProfiles),
		jobCommand("removeResourceDetail", rootAdmin, removeResourceDetail),
		syncCommand("listResourceDetails", anyone, listResourceDetails),

		asyncCommand("createAutoScaleVmGroup", anyone, createScaleGroup).answersAs("autoscalevmgroupresponse"),
		jobCommand("updateAutoScaleVmGroup", anyone, updateScaleGroup),
		jobCommand("enableAutoScaleVmGroup", anyone, enableScaleGroup).answersAs("enableautoscalevmGroupresponse"),
		jobCommand("disableAutoScaleVmGroup", anyone, disableScaleGroup).answersAs("disableautoscalevmGroupresponse"),
		jobCommand("deleteAutoScaleVmGroup", anyone, deleteScaleGroup),
		syncCommand("listAutoScaleVmGroups", anyone, listScaleGroups),
	},
	seed: seedCounters,
	cleanUp: func(s *Server, a *account) {
		for _, g := range ownedRows[*scaleGroup](s, a) {
			s.removeScaleGroup(g)
		}
		removeOwned[*scaleProfile](s, a)
		removeOwned[*scalePolicy](s, a)
		removeOwned[*scaleCondition](s, a)
	},
}

// checkSameOwner refuses rows of different accounts, even for a root admin.
func (c *call) checkSameOwner(rows ...ownedRow) error {
	for _, row := range rows {
		if row.ownerAccount() != rows[0].ownerAccount() {
			return denied("Entity %d and entity %d belong to different accounts", row.Base().Num, rows[0].Base().Num)
		}
	}
	return c.checkAccess(rows[0].ownerAccount())
}

// storedAtOnce is the job of a create whose request has stored the row already.
func storedAtOnce(row entity, answer func() reply) (work, error) {
	return work{ID: row.Base().ID, Run: func() (reply, error) { return answer(), nil }}, nil
}
