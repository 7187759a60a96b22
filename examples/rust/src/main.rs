//! Continues a checkpoint, such as the one that ../cpp/calibrate.py writes, in Rust.
//! Reads "forecast actual" lines and prints each forecast's interval before it learns the actual.
use std::error::Error;
use std::ffi::{c_char, CStr, CString};
use std::{env, io, ptr};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[repr(C)]
struct RawModel {
    _opaque: [u8; 0],
}

// From <rescp/rescp.h>.
extern "C" {
    fn rescp_last_error() -> *const c_char;
    fn rescp_model_load(path: *const c_char, model: *mut *mut RawModel) -> i32;
    fn rescp_model_free(model: *mut RawModel);
    fn rescp_model_predict_one(
        model: *mut RawModel,
        forecast: f64,
        lower: *mut f64,
        upper: *mut f64,
    ) -> i32;
    fn rescp_model_update(model: *mut RawModel, y: f64) -> i32;
}

fn check(status: i32) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the message ends with a zero, and lasts until this thread's next failure.
    let message = unsafe { CStr::from_ptr(rescp_last_error()) };
    Err(message.to_string_lossy().into())
}

/// Owns its handle, which is what makes the calls below safe.
struct Model(*mut RawModel);

impl Model {
    fn load(path: &str) -> Result<Self> {
        let path = CString::new(path)?;
        let mut handle = ptr::null_mut();
        check(unsafe { rescp_model_load(path.as_ptr(), &mut handle) })?;
        Ok(Self(handle))
    }

    fn predict(&mut self, forecast: f64) -> Result<(f64, f64)> {
        let (mut lower, mut upper) = (0.0, 0.0);
        check(unsafe { rescp_model_predict_one(self.0, forecast, &mut lower, &mut upper) })?;
        Ok((lower, upper))
    }

    fn update(&mut self, y: f64) -> Result<()> {
        check(unsafe { rescp_model_update(self.0, y) })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        unsafe { rescp_model_free(self.0) }
    }
}

fn main() -> Result<()> {
    let path = env::args()
        .nth(1)
        .ok_or("usage: tick_loop CHECKPOINT < TICKS")?;
    let mut model = Model::load(&path)?;
    for line in io::stdin().lines() {
        let line = line?;
        let (forecast, actual) = line.split_once(' ').ok_or("give two numbers a line")?;
        let (lower, upper) = model.predict(forecast.parse()?)?;
        println!("{lower} {upper}");
        model.update(actual.parse()?)?; // "nan" if it is missing
    }
    Ok(())
}
