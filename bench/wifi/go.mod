// The path lies under lan/ so that the module may import lan's internal packages.
module github.com/isle-lan/isle-lan/lan/bench/wifi

go 1.26.2

require github.com/isle-lan/isle-lan v0.0.0

replace github.com/isle-lan/isle-lan => ../..
