<?xml version="1.0" encoding="UTF-8"?>
<report version="1">
  <experiment wall_seconds="0.670743666" processes="1" threads="2" complete="true" repeats="1" command="triangular" lost_seconds="0.221141457" real_loss_seconds="0.244354832" explained_seconds="0.244354832">
    <cause property="waits" severity="0.32969593" gain_seconds="0.221141457"/>
    <cause property="waits_more" severity="0.32969593" gain_seconds="0.221141457"/>
    <cause property="waits_somewhere" severity="0.02" gain_seconds="0.0134148733"/>
  </experiment>
  <finding rank="1" id="9d844a77d09a" property="waits" severity="0.32969593" confidence="1" gain_seconds="0.221141457">
    <location file="examples/triangular.c" line="16" function="main"/>
    <argument name="r" value="parallel for at triangular.c:13"/>
    <argument name="e" value="experiment 1"/>
    <argument name="rank_basis" value="program"/>
    <message>In 1 executions by 2 threads, with n = 1.</message>
    <caution>None.</caution>
  </finding>
  <finding rank="2" id="d49ddf9eb509" property="waits_more" severity="0.32969593" confidence="1" gain_seconds="0.221141457">
    <location file="examples/triangular.c" line="13" function="main"/>
    <argument name="r" value="parallel for at triangular.c:13"/>
    <argument name="e" value="experiment 1"/>
    <argument name="rank_basis" value="program"/>
    <message>It grows from 0% of the run to 33%, as the threads go from 1 to 2.</message>
    <caution>None.</caution>
  </finding>
  <finding rank="3" id="330838c67487" property="waits_somewhere" severity="0.02" confidence="1" gain_seconds="0.0134148733">
    <location file="examples/triangular.c" line="13" function="main"/>
    <argument name="r" value="parallel for at triangular.c:13"/>
    <argument name="all" value="{experiment 1, experiment 2, experiment 3, experiment 4, experiment 5, experiment 6}"/>
  </finding>
  <prediction paying_threads="16">
    <width threads="1" modelled="false" wall_seconds="0.852777669" speed_up="1.01374148">
      <limit property="waits_somewhere" severity="0.02" gain_seconds="0.0170555534">
        <location file="examples/triangular.c" line="13" function="main"/>
      </limit>
      <cause property="waits_somewhere" severity="0.02" gain_seconds="0.0170555534"/>
    </width>
    <width threads="1" modelled="false" wall_seconds="0.876214517" speed_up="0.986626079">
      <limit property="waits_somewhere" severity="0.02" gain_seconds="0.0175242903">
        <location file="examples/triangular.c" line="13" function="main"/>
      </limit>
      <cause property="waits_somewhere" severity="0.02" gain_seconds="0.0175242903"/>
    </width>
    <width threads="2" modelled="false" wall_seconds="0.670743666" speed_up="1.2888621">
      <limit property="waits" severity="0.32969593" gain_seconds="0.221141457">
        <location file="examples/triangular.c" line="16" function="main"/>
      </limit>
      <cause property="waits" severity="0.32969593" gain_seconds="0.221141457"/>
      <cause property="waits_more" severity="0.32969593" gain_seconds="0.221141457"/>
      <cause property="waits_somewhere" severity="0.02" gain_seconds="0.0134148733"/>
    </width>
    <width threads="2" modelled="false" wall_seconds="0.648469357" speed_up="1.3331333">
      <limit property="waits" severity="0.331819335" gain_seconds="0.215174671">
        <location file="examples/triangular.c" line="16" function="main"/>
      </limit>
      <cause property="waits" severity="0.331819335" gain_seconds="0.215174671"/>
      <cause property="waits_more" severity="0.331819335" gain_seconds="0.215174671"/>
      <cause property="waits_somewhere" severity="0.02" gain_seconds="0.0129693871"/>
    </width>
    <width threads="16" modelled="true" wall_seconds="0.110138576" speed_up="7.84916715">
      <limit property="waits" severity="0.483047594" gain_seconds="0.0532021742">
        <location file="examples/triangular.c" line="16" function="main"/>
      </limit>
      <cause property="waits" severity="0.483047594" gain_seconds="0.0532021742"/>
      <cause property="waits_somewhere" severity="0.02" gain_seconds="0.00220277152"/>
    </width>
  </prediction>
</report>
