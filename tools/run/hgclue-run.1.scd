hgclue-run(1)

# NAME

hgclue-run - cluster particle-detector data on an OpenCL device

# SYNOPSIS

*hgclue-run clue* _HITS_... *--dc* _D_ *--kappa* _K_ [_OPTION_...]++
*hgclue-run clue* _HITS_... *--preset* _NAME_ [_OPTION_...]++
*hgclue-run tracksters* _CLUSTERS_... [_OPTION_...]++
*hgclue-run tracksters* _HITS_... *--from-hits* [_OPTION_...]++
*hgclue-run pixels* _DIGIS_... [_OPTION_...]++
*hgclue-run strips* _DIGIS_... *--conditions* _FILE_ [_OPTION_...]++
*hgclue-run pulses* _QUERIES_... *--channels* _FILE_ *--shapes* _FILE_ [_OPTION_...]++
*hgclue-run devices*++
*hgclue-run selftest* [*--device* _TEXT_] [*--schedule* cpu|gpu]

# DESCRIPTION

*clue* clusters weighted points by density, *tracksters* joins HGCal's layer
clusters into showers, *pixels* and *strips* cluster tracker digis, and *pulses*
evaluates HCAL pulse shapes. *devices* lists the OpenCL devices, and *selftest*
checks one against a serial reference, bit for bit.

An input is a table: CSV or other text, .npz, .npy, HDF5 or raw.bin; *-* is
standard input. Columns are found by name, in any order; letter case, separators
and a unit do not matter. A result with a row for each input row also gets the
other input columns. The columns *event*, *lumi* and *run* separate events, and so
do files without an event column.

Output files are created together when the run has succeeded, so an error or a
signal leaves earlier files unchanged. Messages, progress and the summary go to
standard error. An option that would have no effect is rejected, as is an output
that is also an input.

# COMMON OPTIONS

*-o*, *--output* _FILE_
	The result, in the format of its extension: .csv, .tsv or .txt, each also
	with .gz; .npz; .npy; .h5. Default: CSV on standard output.

*--column* _ROLE_=_NAME_
	Read _ROLE_ from the column _NAME_, or from no column if _NAME_ is empty.
	Without a header, columns are named 1, 2 and so on.

*--events* _FIRST_:_COUNT_
	Process _COUNT_ events from index _FIRST_, counted from 0.

*--renumber-events*
	Replace each event id with the index of the event, so that ids may repeat.

*--report* _FILE_
	Write the device, parameters, counts and times as JSON.

*--plot* _FILE_, *--plot-event* _ID_, *--plot-window* _X0_:_X1_,_Y0_:_Y1_
	Draw an event, by default the first, as .png or .svg.

*--device* _TEXT_
	gpu, cpu, an index from *devices*, or part of a name. Default: a GPU if there
	is one.

*--schedule* cpu|gpu
	Use the work distribution of this device type, on any device.

*--compare* _DEVICE_
	Also run on _DEVICE_, and fail at the first difference.

*--repeat* _N_
	Make each library call _N_ times and report the median time.

*-h*, *--help*
	List a command's options with their defaults.

# CLUE

Hits have the columns x,y and optionally z,weight,layer,sigma_noise,detid. The
coordinates may also be dim1,dim2,... or eta,phi or x0,x1,... or lon,lat. With a
layer, z is a coordinate in each event where it spans at least dc within some
layer. An absent weight is 1. Without a header, four columns are x,y,layer,weight.
The result is index,x,y,layer,weight,rho,delta,nh,isSeed,clusterId. A detid may
have 64 bits. Without *--dc* or a preset, the error suggests values for the input.

*--preset* hgcal-silicon|hgcal-scintillator|hgcal
	CMS's parameters. Presets require the columns layer and sigma_noise. See also
	*LAYER CLUSTERS*.

*--dc* _D_, *--inclusive*
	The radius of the density, and whether a hit at exactly that distance is a
	neighbour.

*--kappa* _K_, *--rhoc* _K_
	The minimum density of a seed, in units of sigma_noise if there is such a column.

*--seed-distance* _D_, *--outlier-distance* _D_, *--outlier-factor* _F_
	A seed, or an outlier, has no denser hit within _D_. Defaults: dc, and 2 times dc.

*--coords* _A_,_B_,..., *--period* _NAME_=_LENGTH_
	The 1 to 10 coordinate columns, and the period of one, or 0 for none. By default
	phi has a period of 2 pi, or 360 if its unit is degrees.

*--precision* auto|single|double
	The type of the coordinates. The default, auto, selects float64 for each event in
	which rounding to float32 would move a coordinate by more than 2^-12 of the
	minimum distance parameter.

*--metric* _NAME_, *--metric-weights* _A_,_B_,...
	euclidean, weighted-euclidean, manhattan, chebyshev, weighted-chebyshev, or
	uncertainty, which reads the columns sigma_x and so on.

*--kernel* flat|gaussian|exponential
	The factor applied to the weight of a neighbour at distance d: *--neighbour-weight*; or
	*--kernel-amplitude* times a Gaussian of width *--kernel-sigma*, or times an
	exponential with the decay rate *--kernel-decay*.

*--kernel-expression* _TEXT_
	Instead of *--kernel*, an OpenCL C expression in d.

*--clusters* _FILE_
	Also write clusterId,layer,size,energy,seed and the position of each cluster.

*--position* linear|log, *--w0* _W_, *--position-radius2* _R2_, *--period-start* _NAME_=_START_
	The parameters of that position.

*--decision-plot* _FILE_, *--plot-layer* _N_|all, *--plot-axes* _A_,_B_
	Draw delta against rho; select the layer and the axes of the plots.

*--dc*, *--kappa*, the two distances and *--w0* also take a value for each class,
separated by commas. The column class then holds each hit's class index, from 0.

# LAYER CLUSTERS

*clue* applies CMS's rules for HGCal under *--preset* hgcal, under
hgcal-scintillator, which makes every hit a scintillator hit, and under
hgcal-silicon with *--ecut*. The units are cm, GeV and ns.

Hits have the columns weight,layer,sigma_noise, and x,y in silicon or
eta,phi,ieta,iphi in scintillator. class_index is 0 or 1 in silicon and 2 in
scintillator. z, detid, threshold, time with time_error, and cell_size are
optional. *--clusters* writes clusterId,layer,size,energy,seed,x,y,z,radius,
class_index,detid,time,time_error, which is valid input for *tracksters*.

*--ecut* _E_
	Exclude hits with a weight below _E_ times sigma_noise, or below the column
	threshold if there is one. Default: 3.

*--no-2x2*
	Sum a scintillator hit's density over all its neighbours, and not over its best
	2x2 tiles. ieta and iphi are then optional.

*--iphi-period* _N_, *--cell-size* _D_
	The tiles in a ring of scintillator, and the distance from a silicon cell's
	centre to its side. Defaults: 288 and 0.6.

*--dc*, *--kappa*, the two distances and *--w0* take one value or one for each of the
three classes. Under hgcal, a single distance applies only to silicon. The options
for coordinates, precision, metrics and kernels, *--position* and *--plot-axes* do
not apply.

# TRACKSTERS

Layer clusters have the columns x,y,z,energy,layer, and optionally size, detid, phi,
class_index with radius, and time with time_error. The result has a row per layer
cluster, and adds rho,delta,nh,isSeed,tracksterId. The defaults are CMS's production
values.

*--tracksters* _FILE_
	Also write each trackster's size, seed, energies, barycenter, principal axes
	and time.

*--rho-c* _RHO_, *--self-fraction* _F_
	A seed has a density of at least _RHO_, and an energy above _F_ times its density.
	Defaults: 0.6 and 0.15.

*--dc2* _D2_, *--neighbour-weight* _K_, *--layer-range* _N_
	The density adds _K_ times the energy of each cluster within a squared distance
	of _D2_, and _N_ layers. Defaults: 3.24, 0.2 and 3.

*--seed-distance* _D_, *--seed-layer-gap* _N_, *--outlier-factor* _F_
	A seed has no denser cluster within _D_ and _N_ layers, and an outlier none within
	_F_ times _D_. Defaults: 1.8, 5 and 2.

*--min-cluster-count* _N_
	The minimum size of a trackster. Default: 2. This option and those from *--rho-c*
	on also take a value for each of the three classes.

*--min-size* _N_, *--max-size* _N_
	Exclude silicon clusters of fewer hits, and any cluster of more. Defaults: 2 and
	9999.

*--layers-per-endcap* _N_
	Layers below _N_ are at negative z, and the next _N_ at positive z. Default: 47.

*--density-on-same-layer*, *--higher-on-same-layer*
	Include the clusters of the same layer in the density, or in the search for a
	denser cluster.

*--em-layers* _N_, *--no-pca-cleaning*, *--pca-layer-range* _N_, *--no-local-time*
	The parameters of the trackster table.

*--plot-endcap* negative|positive
	The endcap that *--plot* draws. Default: the one with more energy.
	*--plot-window* selects the clusters by x and y.

*--from-hits*
	The input has hits, including x, y and z. Their layer clusters are made on the
	device, with the options of *LAYER CLUSTERS*, *--preset*, *--dc*, *--kappa*,
	*--inclusive*, *--w0* and *--position-radius2*.

*--hit-seed-distance* _D_, *--hit-outlier-distance* _D_, *--hit-outlier-factor* _F_, *--hit-neighbour-weight* _K_
	With *--from-hits*: the options of *clue* that have these names without hit-.

*--hits* _FILE_
	With *--from-hits*: also write the result of *clue*, with each hit's tracksterId.

# PIXELS

Digis have the columns module,x,y,adc (also xx,yy). The result adds clus, the
cluster index within the module: -1 for a hole, -2 for a duplicate and -3 for a
cluster below the threshold.

An ACTS cell file has geometry_id or module_id, and channel0,channel1,value. Its
module ids may have 64 bits. Without a preset, its threshold is 0 and duplicates
are kept.

*--preset* phase1|phase2, *--modules* _N_, *--rows* _N_, *--columns* _N_
	The module count and the sensor size. Default: CMS's Phase-1 detector.

*--charge-scale* _F_
	Multiply each charge by _F_ and round it to an integer from 0 to 65535.

*--threshold* _Q_, *--layer1-threshold* _Q_, *--layer1-modules* _N_, *--thresholds* _FILE_
	The minimum charge of a cluster: in all modules, in the first _N_, and from a
	table of module,threshold.

*--duplicates* drop|keep
	Whether digis of the same pixel are dropped.

*--morphing*, *--morph-modules* _LIST_
	Merge clusters across small gaps: in all modules, or in those of a list such as
	0-7,96.

*--clusters* _FILE_
	Also write each cluster's module, size, charge, centre and bounding box.

*--plot-module* _ID_
	The module to draw; for *strips* too. Default: the one with the most digis.

# STRIPS

Digis have the columns detid,strip,adc. The result is
detid,first_strip,size,charge,barycenter,adcs.

*--conditions* _FILE_
	A row for every strip of each module: detid,strip,raw_noise,gain,bad and
	optionally thickness, in cm. It is an error if no digi has conditions.

*--channel-threshold* _T_, *--seed-threshold* _T_, *--cluster-threshold* _T_
	In units of noise. Defaults: 2, 3 and 5.

*--max-sequential-holes* _N_, *--max-sequential-bad* _N_, *--max-adjacent-bad* _N_
	The maximum consecutive absent strips and bad strips in a cluster, and the maximum
	bad strips added at each end. Defaults: 0, 1 and 0.

*--max-cluster-size* _N_, *--min-good-charge* _Q_
	Drop clusters of more than _N_ strips, and those whose charge per cm is at most _Q_.

*--remove-apv-shots*
	Subtract the median from an APV with more than 64 digis.

*--keep-rejected*
	Also list seeded candidates that fail a cut, with true_cluster 0.

# PULSES

Queries have the columns channel,time. The result adds s0 to s9.

*--channels* _FILE_
	param1,param2, with a row per hashed channel id.

*--shapes* _FILE_
	id,bin,value, in bins of 1 ns.

*--shift* _N_
	Sample i is the 25 ns slice i + _N_.

# ENVIRONMENT

*HGCLUE_DEVICE*, *HGCLUE_SCHEDULE*
	The defaults of *--device* and *--schedule*.

*HGCLUE_PROGRAM_CACHE*
	*on* or *off*: whether compiled kernels are cached in
	_$XDG_CACHE_HOME/hgclue/programs_. By default they are, unless the driver
	has its own cache.

# EXIT STATUS

0 success; 1 invalid input, a difference between devices, or another failure; 2 a
usage error.

# EXAMPLES

```
hgclue-run clue hits.csv --dc 1.3 --kappa 9 -o result.csv --plot clusters.png
hgclue-run clue run*.npz --preset hgcal-silicon -o hits.npz --clusters c.npz
hgclue-run tracksters hits.csv --from-hits --tracksters t.csv --plot showers.png
```
