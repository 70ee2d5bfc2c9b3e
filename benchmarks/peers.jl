# Times Optimal-SPCA at its defaults and prints one CSV row. Called from proofs.py.
# The arguments are its checkout, a file of centred rows, n, p, s and a time limit.
for file in ("utilities.jl", "branchAndBound.jl")
    include(joinpath(ARGS[1], "Algorithm", file))
end
n, p, s, limit = parse.(Int, ARGS[3:6])
X = read!(ARGS[2], Matrix{Float64}(undef, n, p))

posed(X) = problem(X, X' * X / (size(X, 1) - 1))
solve(task, s, limit) = redirect_stdout(devnull) do
    branchAndBound(task, s; outputFlag=0, timeCap=limit)
end

for rows in (4, 12)  # compiling, for wide and for tall data, is not part of the race
    solve(posed(X[1:rows, 1:12]), 3, 5)
end
task = posed(X)
seconds = @elapsed result = solve(task, s, limit)
println("seconds,variance,reached,nodes")
println(join((seconds, result[1], !result[5], result[6]), ","))
