//! Where an array's values are, and getting at them.

use super::{Array, Availability, Backing, is_tracing};
use crate::dtype::Scalar;
use crate::error::Result;
use crate::layout::{Dim, checked_lengths};
use crate::runtime::{self, Context, Device, HostArray, View, poll_once};
use crate::{ensure, error};
use std::pin::pin;

impl Array {
    /// Where the newest values are, or will be.
    pub fn device(&self) -> Device {
        match self.backing() {
            Backing::Stored(view) => view.device(),
            Backing::Lazy(lazy) => lazy.stored_base().map_or(Device::Cpu, View::device),
        }
    }

    pub fn pin(&self) -> Option<Device> {
        self.stored()?.pin()
    }

    pub fn to_device(&self, device: Device) -> Result<Self> {
        if self.pin() == Some(device) {
            return Ok(self.clone());
        }
        Self::from_view(runtime::to_device(&self.view()?, device)?)
    }

    /// The values as they are now, whatever is written to either array later.
    pub fn snapshot(&self) -> Result<Self> {
        match self.stored() {
            Some(view) if !is_tracing() => Self::from_view(runtime::snapshot(view)?),
            _ if self.is_weak() => self.weakened(),
            _ => self.traced().map(Self::from),
        }
    }

    pub fn is_contiguous(&self) -> bool {
        match self.backing() {
            Backing::Stored(view) => view.layout.is_contiguous(),
            Backing::Lazy(lazy) => lazy.is_contiguous(),
        }
    }

    /// Whether `reshape` to this shape, which has the array's size, gives a view.
    pub fn reshapes_in_place(&self, shape: &[Dim]) -> Result<bool> {
        Ok(match self.backing() {
            Backing::Stored(view) => view.layout.reshaped(&checked_lengths(shape)?).is_some(),
            Backing::Lazy(lazy) => lazy.reshapes_in_place(self.shape(), shape),
        })
    }

    /// Whether the values can be had without waiting.
    pub fn is_on_host(&self) -> bool {
        match self.stored() {
            Some(view) => view.is_obtainable(),
            None => {
                self.traced().is_ok_and(|value| value.node.availability <= Availability::OnHost)
            }
        }
    }

    /// The values as they are at this call.
    pub fn read(&self) -> impl Future<Output = Result<HostArray>> + use<> {
        let read = self.view().map(|view| runtime::read(&view));
        async { read?.await }
    }

    /// A `DeviceError` with this message, if the values would have to be waited for.
    pub fn refuse_to_wait(&self, message: &str) -> Result<()> {
        ensure!(self.is_lazy() || self.is_on_host(), Device, "{message}");
        Ok(())
    }

    /// The values, if they are on the host.
    pub fn read_now(&self) -> Result<HostArray> {
        self.refuse_to_wait(
            "values that are needed at once are on the GPU or still queued; pass the result of \
             `await array.data()`",
        )?;
        let read = Context::on_host(|| poll_once(pin!(self.read())));
        read.ok_or_else(|| error!(Device, "the values are still being computed"))?
    }

    /// The value of a 0-d integer array, as a length.
    pub async fn length(&self) -> Result<Dim> {
        Ok(length_of(&self.read().await?))
    }

    pub fn length_now(&self) -> Result<Dim> {
        Ok(length_of(&self.read_now()?))
    }
}

fn length_of(value: &HostArray) -> Dim {
    let length = value.scalars().next().and_then(Scalar::integer).expect("a length is an integer");
    length.try_into().unwrap_or(i64::MAX).into()
}
