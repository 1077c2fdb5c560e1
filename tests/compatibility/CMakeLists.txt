# 0.1.0/ holds what that release wrote and documented. Its files are never edited or regenerated.
add_script_test(stored_data.sh)
add_script_test(programs.sh)
