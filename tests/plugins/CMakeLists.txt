foreach(name busy example faults limits names rebuilt)
    add_script_test(${name}.sh)
endforeach()
