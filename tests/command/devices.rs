//! What `auto` chooses, and `selftest`.

use serde_json::Value;

use crate::Folder;
use crate::common::gpu;

#[test]
fn auto_leaves_little_work_on_the_cpu_and_says_why() {
    let folder = Folder::new();
    for line in ["env sky -o a.envm --size 16", "terrain noise -o out --depth 0 --tile-res 8"] {
        let said = folder.succeeds(line);
        assert!(
            said.contains("on cpu") && said.contains("would not repay opening a GPU"),
            "{said}"
        );
        let said = folder.succeeds(&format!("{line} --backend cpu"));
        assert!(said.trim_end().ends_with("threads)"), "{said}");
    }
    let record: Value =
        serde_json::from_str(&folder.succeeds("env sky -o a.envm --size 16 --json")).unwrap();
    assert!(record["backend_reason"].as_str().unwrap().contains("would not repay"));
}

#[test]
fn auto_weighs_the_whole_batch() {
    let folder = Folder::new();
    // Missing sources count towards the estimate, and take no time.
    let missing: String = (0..1000).map(|index| format!(" {index}.hdr")).collect();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_ovenbird"))
        .args(format!("env sky{missing} -o out").split(' '))
        .envs([("RAYON_NUM_THREADS", "1"), ("WGPU_BACKEND", "noop")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("on cpu (1 threads), since no hardware GPU was found"), "{said}");
}

#[test]
fn auto_takes_any_adapter_for_wgsl() {
    let Some(gpu) = gpu() else { return };
    let folder = Folder::new();
    folder.write("flat.wgsl", "fn height(dir: vec3f) -> f32 { return 0.0; }");
    let said = folder.succeeds("terrain flat.wgsl -o out --depth 0 --tile-res 8");
    assert!(said.contains(&format!("{gpu}, since WGSL needs an adapter")), "{said}");
}

#[test]
fn selftest_passes_and_reports_errors_and_times() {
    let Some(gpu) = gpu() else { return };
    let report: Value = serde_json::from_str(&Folder::new().succeeds("selftest --json")).unwrap();
    assert_eq!(report["passed"], true);
    assert_eq!(report["adapter"], gpu.to_string());
    assert_eq!(report["hardware"], gpu.is_hardware());
    let entry = |list: &str, name: &str| {
        let found = report[list].as_array().unwrap().iter().find(|entry| entry["name"] == name);
        found.unwrap_or_else(|| panic!("{name} is not in {report}"))
    };
    for name in ["tree, from a panorama", "rebake at 512", "WGSL chunks", "supplied normals"] {
        let check = entry("checks", name);
        assert!(check["error"].as_f64().unwrap() <= check["limit"].as_f64().unwrap());
    }
    for name in ["opening the device", "the default bake", "rebake at 128", "rebake at 512"] {
        assert!(entry("times", name)["seconds"].as_f64().unwrap() > 0.0, "{name}");
    }
    let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(entry("times", "rebake at 128")["clock"] == "device", has_timestamps);
}

#[test]
fn selftest_needs_an_adapter() {
    let folder = Folder { without_drivers: true, ..Folder::new() };
    folder.fails("selftest", &["no GPU adapter"]);
    folder.fails("selftest --adapter abacus", &["abacus"]);
    folder.fails("selftest --backend cpu", &["--backend cpu"]);
}
