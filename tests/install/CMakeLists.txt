foreach(script packages manual fetch_content release_preset)
    add_script_test(${script}.sh)
endforeach()
add_script_test(from_git.sh LABELS slow)
