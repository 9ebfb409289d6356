// Package testenv holds what the tests and the benchmarks of several packages set in the environment.
package testenv

// OpenMPI lets Open MPI start any number of ranks on this machine alone, also for root.
func OpenMPI() []string {
	return []string{
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo",
	}
}
