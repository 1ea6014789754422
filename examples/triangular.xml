<?xml version="1.0" encoding="UTF-8"?>
<profile version="1">
  <region id="r0" name="program" kind="program" fingerprint="558f71216cf2d252"/>
  <region id="r1" name="serial code before triangular.c:13" kind="serial" file="examples/triangular.c" line="13" line_digest="169e2a10" fingerprint="d2adf6e9ca4b8a8c"/>
  <region id="r2" name="parallel for at triangular.c:13" kind="parallel for" file="examples/triangular.c" line="13" line_digest="169e2a10" function="main" module="triangular" fingerprint="49fb0a7c1835fe90" is_optimized="true">
    <clauses value="reduction"/>
  </region>
  <region id="r3" name="serial code after triangular.c:13" kind="serial" file="examples/triangular.c" line="13" line_digest="169e2a10" fingerprint="a11e4a29494763c8"/>
  <path id="p0" region="r0"/>
  <path id="p1" region="r1" parent="p0"/>
  <path id="p2" region="r2" parent="p0"/>
  <path id="p3" region="r3" parent="p0"/>
  <experiment command="triangular" wall_time="547227115" nr_processes="1" nr_threads="2" exit_status="0" complete="true" mixes_runtimes="false" offloads="false" program="r0">
    <runtimes value="libgomp.so.1.0.0"/>
    <system nr_cpus="2" nr_bound_cpus="2"/>
    <summary region="r2" nr_executions="1" team_size="2" min_team_size="2" max_team_size="2" width="2" schedule="static" nr_chunks="0" nr_tasks="0" is_sampled="false">
      <sums duration="1092581460" work="712663834" region_wait="374700263" region_ctrl="523972" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="4596588" probe="96803" unmeasured="0" passed_on_wait="4078596" induced_wait="21482" induced_idle="0" no_cpu_wait="4057114" chunk_ctrl="0" held="0" blocked="0"/>
      <thread_sums duration="546290730 546290730" work="171017959 541645875" region_wait="374700263 0" region_ctrl="251245 272727" cross_thread_dep_wait="0 0" cross_thread_dep_ctrl="0 0" idle="0 0" no_cpu="269737 4326851" probe="51526 45277" unmeasured="0 0" passed_on_wait="4078596 0" induced_wait="0 21482" induced_idle="0 0" no_cpu_wait="4057114 0" chunk_ctrl="0 0" held="0 0" blocked="0 0" process="0 0" thread="0 1"/>
      <instance_sums duration="1092581460" work="712663834" region_wait="374700263" region_ctrl="523972" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="4596588" probe="96803" passed_on_wait="4078596" induced_wait="21482" no_cpu_wait="4057114" chunk_ctrl="0" held="0" blocked="0" weight="1" start="847713"/>
      <path_sums duration="1092581460" work="712663834" region_wait="374700263" region_ctrl="523972" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="4596588" probe="96803" unmeasured="0" passed_on_wait="4078596" induced_wait="21482" induced_idle="0" no_cpu_wait="4057114" chunk_ctrl="0" held="0" blocked="0" path="p2" nr_executions="1"/>
    </summary>
    <summary region="r0" nr_executions="1" team_size="2" min_team_size="2" max_team_size="2" width="2" nr_chunks="0" nr_tasks="0" is_sampled="false">
      <sums duration="1094454230" work="0" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="0" probe="0" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0"/>
      <thread_sums duration="547227115 547227115" work="0 0" region_wait="0 0" region_ctrl="0 0" cross_thread_dep_wait="0 0" cross_thread_dep_ctrl="0 0" idle="0 0" no_cpu="0 0" probe="0 0" unmeasured="0 0" passed_on_wait="0 0" induced_wait="0 0" induced_idle="0 0" no_cpu_wait="0 0" chunk_ctrl="0 0" held="0 0" blocked="0 0" process="0 0" thread="0 1"/>
      <instance_sums duration="1094454230" work="0" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="0" probe="0" passed_on_wait="0" induced_wait="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" weight="1" start="0"/>
      <path_sums duration="1094454230" work="0" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="0" no_cpu="0" probe="0" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" path="p0" nr_executions="1"/>
    </summary>
    <summary region="r1" nr_executions="1" team_size="1" min_team_size="1" max_team_size="1" width="2" nr_chunks="0" nr_tasks="0" is_sampled="false">
      <sums duration="1695426" work="684339" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="684339" no_cpu="0" probe="326748" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0"/>
      <thread_sums duration="847713 847713" work="684339 0" region_wait="0 0" region_ctrl="0 0" cross_thread_dep_wait="0 0" cross_thread_dep_ctrl="0 0" idle="0 684339" no_cpu="0 0" probe="163374 163374" unmeasured="0 0" passed_on_wait="0 0" induced_wait="0 0" induced_idle="0 0" no_cpu_wait="0 0" chunk_ctrl="0 0" held="0 0" blocked="0 0" process="0 0" thread="0 1"/>
      <instance_sums duration="1695426" work="684339" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="684339" no_cpu="0" probe="326748" passed_on_wait="0" induced_wait="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" weight="1" start="0"/>
      <path_sums duration="1695426" work="684339" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="684339" no_cpu="0" probe="326748" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" path="p1" nr_executions="1"/>
    </summary>
    <summary region="r3" nr_executions="1" team_size="1" min_team_size="1" max_team_size="1" width="2" nr_chunks="0" nr_tasks="0" is_sampled="false">
      <sums duration="177344" work="31758" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="31758" no_cpu="0" probe="113828" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0"/>
      <thread_sums duration="88672 88672" work="31758 0" region_wait="0 0" region_ctrl="0 0" cross_thread_dep_wait="0 0" cross_thread_dep_ctrl="0 0" idle="0 31758" no_cpu="0 0" probe="56914 56914" unmeasured="0 0" passed_on_wait="0 0" induced_wait="0 0" induced_idle="0 0" no_cpu_wait="0 0" chunk_ctrl="0 0" held="0 0" blocked="0 0" process="0 0" thread="0 1"/>
      <instance_sums duration="177344" work="31758" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="31758" no_cpu="0" probe="113828" passed_on_wait="0" induced_wait="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" weight="1" start="547138443"/>
      <path_sums duration="177344" work="31758" region_wait="0" region_ctrl="0" cross_thread_dep_wait="0" cross_thread_dep_ctrl="0" idle="31758" no_cpu="0" probe="113828" unmeasured="0" passed_on_wait="0" induced_wait="0" induced_idle="0" no_cpu_wait="0" chunk_ctrl="0" held="0" blocked="0" path="p3" nr_executions="1"/>
    </summary>
  </experiment>
</profile>
