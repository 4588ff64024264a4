"""The roles that tools/io/hits finds in a header, for read_table and for the clusterer."""

import math
from dataclasses import replace

import pytest

import hgclue
from hgclue._roles import RoleOptions, find_roles


def format_roles(header, params=None, **options):
    """Returns the coordinates, with ? after a conditional one, and ROLE=NAME for each other role."""
    names = header.split(",")
    options = replace(RoleOptions(**options), is_headerless=names[0] == "1")
    roles = find_roles(names, [name == "text" for name in names], options, params)
    axes = [name + "?" * (axis == roles.conditional_axis) for axis, name in enumerate(roles.coords)]
    return " ".join([",".join(axes), *roles.sigmas, *(f"{role}={name}" for role, name in roles.columns.items())])


@pytest.mark.parametrize("is_positional", [False, True])
@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("x", "x"),
        ("x,y,z", "x,y,z"),
        ("x,y,time", "x,y"),
        ("x,y,text", "x,y"),
        ("x,y,text,Energy (GeV)", "x,y weight=Energy (GeV)"),
        ("x,y,weight,other", "x,y weight=weight"),
        ("x,y,eta,phi,energy", "x,y weight=energy"),
        ("x,y,z,layer_id,weight", "x,y,z? layer=layer_id weight=weight"),
        ("x_cm,y_cm,charge", "x_cm,y_cm weight=charge"),
        ("pt,eta,phi", "eta,phi weight=pt"),
        ("dim1,dim2", "dim1,dim2"),
        ("x1,x2,x3", "x1,x2,x3"),
        ("x0,y0,weight", "x0,y0 weight=weight"),
        ("PC1,PC2", "PC1,PC2"),
        ("pos_x,pos_y", "pos_x,pos_y"),
        ("Longitude,Latitude,name", "Longitude,Latitude"),
        ("r,phi", "r,phi"),
        ("a,b,weight", "a,b weight=weight"),
        ("hitID,particle_id,index,x,y,sigma_x,weight", "x,y weight=weight"),
        ("x,y,class", "x,y"),
        ("x,y,truth", "x,y"),
        ("x0,x1,cluster_ids", "x0,x1"),
        ("grid,lipid,weight", "grid,lipid weight=weight"),
        ("runNumber,lumiBlock,eventNumber,x,y", "x,y run=runNumber lumi=lumiBlock event=eventNumber"),
        ("event,event_id,x,y,sigmaNoise,DetId", "x,y event=event sigma_noise=sigmaNoise detid=DetId"),
        ("lumi,x,y,weight", "x,y weight=weight"),
        ("evt_idx,RunNb,hit_layer,x,y", "x,y run=RunNb event=evt_idx layer=hit_layer"),
        ("dim1,dim2,z,layer,weight", "dim1,dim2,z? layer=layer weight=weight"),
        ("x0,x1,z,weight", "x0,x1,z weight=weight"),
        ("HitNr,px,py,weight", "px,py weight=weight"),
        ("x,y,x_err,weight", "x,y weight=weight"),
        ("x,y,pdg", "x,y"),
        ("module,x,y,adc", "x,y weight=adc"),
        ("eta [a.u.],phi [rad]", "eta [a.u.],phi [rad]"),
        ("x [um],y [µm]", "x [um],y [µm]"),
        ("1,2,3,4", "1,2 layer=3 weight=4"),
        ("index,a,b,layer,weight,rho,delta,nh,isSeed,clusterId,x,y,energy", "a,b layer=layer weight=weight"),
        ("index,x,y,layer,weight,rho,delta,nh,isSeed,clusterId,z", "x,y,z? layer=layer weight=weight"),
    ],
)
def test_find_roles_clear_header_is_same_for_both_callers(header, expected, is_positional):
    assert format_roles(header, is_positional=is_positional) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("a,b,c", "a,b weight=c"),
        ("x,y,other", "x,y weight=other"),
        ("y,x,t,weight", "y,x,t weight=weight"),
        ("a,layer,energy,weight", "a,energy layer=layer weight=weight"),
        ("1,2,3", "1,2 weight=3"),
    ],
)
def test_find_roles_positional_layout_has_weight_last(header, expected):
    assert format_roles(header, is_positional=True) == expected


@pytest.mark.parametrize(
    ("header", "options", "expected"),
    [
        ("x,y,t,weight", {}, "x,y weight=weight"),
        ("x,y,other", {"weight": False}, "x,y"),
        ("a,b,c", {"weight": "a"}, "b,c weight=a"),
        ("x,y,z,layer", {"coords": ["x", "y", "z"]}, "x,y,z layer=layer"),
        ("x,layer,weight", {"coords": ["x", "layer"]}, "x,layer weight=weight"),
        ("x [mm],y [cm]", {"coords": ["x", "y"]}, "x [mm],y [cm]"),
        ("run,x,y,z", {"roles": {"run": False, "layer": "z"}}, "x,y layer=z"),
        ("y,x", {"roles": {"x": "y", "y": "x"}}, "y,x"),
        ("1,2", {"coords": [0, 1]}, "1,2"),
        (
            "x,y,class,sigma_x,sigma_y",
            {"params": {"classes": [{}], "metric": "uncertainty"}},
            "x,y sigma_x sigma_y class=class",
        ),
        (
            "x,y,eta,phi,layer,sigma_noise",
            {"params": {"preset": "hgcal-scintillator"}},
            "eta,phi layer=layer sigma_noise=sigma_noise",
        ),
    ],
)
def test_find_roles_options_override_names(header, options, expected):
    assert format_roles(header, **options) == expected


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("x,y,other", {}, 'weight="other", or weight=False'),
        ("u,v,hit_energy", {"coords": ["u", "v"]}, 'weight="hit_energy"'),
        ("signal_pe,x,y", {}, 'weight="signal_pe"'),
        ("other,x,y,sigma_noise", {}, 'weight="other"'),
        ("x,y,pt,charge", {}, "could be it"),
        ("x,y,weight,energy", {}, 'both weight and energy.*weight="NAME"'),
        ("evt,event_id,x,y", {}, 'both event_id and evt.*roles={"event": "NAME"}'),
        ("x,y,Weight,WEIGHT", {}, "letter case"),
        ("a,b,c", {}, "coords="),
        ("a,b,label", {"is_positional": True}, "coords="),
        ("a,b,lat", {"is_positional": True}, "coords="),
        ("dim0,dim2", {}, "no column dim1"),
        (",".join(f"x{axis}" for axis in range(11)), {}, "x10 .* limit is 10"),
        ("x,y,energy [GeV],sigma_noise [MeV]", {}, "gev and mev"),
        ("1,2,3", {}, "no header.*coords="),
        ("1,2,3", {"coords": ["1", "2"]}, 'weight="3"'),
        ("1,2,3,4", {"title": "# x y weight layer"}, "seems to name the columns"),
        ("x,y", {"coords": ["x", "X"]}, "twice"),
        ("x,y", {"coords": ["x", "q"]}, "no column q"),
        ("x,y", {"weight": "et"}, "no column named et"),
        ("x,y,a", {"roles": {"plane": "a"}, "weight": False}, "no role named 'plane'"),
        ("x,y,layer", {"params": {"preset": "hgcal-silicon"}}, "preset.*no column sigma_noise"),
    ],
)
def test_find_roles_ambiguous_header_names_option(header, options, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        format_roles(header, **options)


@pytest.mark.parametrize(
    ("name", "period"),
    [
        ("Phi", math.tau),
        ("phi (rad)", math.tau),
        ("hit_phi", math.tau),
        ("phi_degree", 360),
        ("phi_deg", 360),
        ("phi [°]", 360),
        ("y", 0),
    ],
)
def test_find_roles_phi_has_period_of_its_unit(name, period):
    assert find_roles(["eta", name], [False, False], RoleOptions(coords=[0, 1])).periods == [0, period]


def test_find_roles_text_column_with_role_name_is_not_skipped():
    assert find_roles(["x", "y", "charge"], [False, False, True], RoleOptions()).columns == {"weight": "charge"}
    with pytest.raises(hgclue.ArgumentError, match=r"roles=\{.run.: False"):
        find_roles(["x", "y", "run"], [False, False, True], RoleOptions())
